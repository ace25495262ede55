"""The JJRobots laser pointer robot, with its stock firmware. It has no switch for the beam."""

import math
import re
import struct
from collections.abc import Iterator

from mmec.laser.kinematics import Pose
from mmec.laser.serial_link import LinkError, SerialDevice
from mmec.laser.settings import LaserSettings

UNCHANGED = -20000
_NUMBER = rb"(-?\d{1,6}(?:\.\d+)?)"
_TELEMETRY = re.compile(rb"#" + rb",".join([_NUMBER] * 4) + rb"\r\n")
_BOOT_S = 20.0  # The firmware waits for its Wi-Fi module before it reads the port.
_ECHO_S = 0.3
_SILENCE_S = 0.6
_RESENDS = 4
_ARRIVED_RAD = math.radians(0.1)


def frame(header: bytes, *words: int) -> bytes:
    return header + struct.pack(">8h", *words, *[UNCHANGED] * (8 - len(words)))


class JJRobots(SerialDevice):
    def __init__(self, settings: LaserSettings) -> None:
        super().__init__("JJRobots board", "port", settings.port)
        self.pose = self._goal = Pose(0.0, 0.0)
        self.moving = self.zero_lost = False
        self._settings = settings
        self._signs = [-1 if flip else 1 for flip in (settings.invert_pan, settings.invert_tilt)]
        self._order = slice(None, None, -1 if settings.swap_axes else 1)
        self._heard = b""
        self._report_s = -math.inf
        self._turning = False

    def move(self, pose: Pose) -> None:
        self._goal, self.moving = pose, True

    def _session(self) -> Iterator[None]:
        left_at = max(self.pose, self._goal, key=Pose(0.0, 0.0).distance)
        self._heard = b""
        hello = frame(b"JJAH", *[0] * 8)
        yield from self._exchange(hello, b"JJAH: HELLO!", round(_BOOT_S / _ECHO_S))
        # The firmware takes every word of this frame at its face value.
        limits = frame(b"JJAS", *[self._settings.speed_percent] * 4, 20, 0, 0, 0)
        yield from self._exchange(limits, b"->MSG: JJAS:", _RESENDS)
        greeted_s = self._report_s = self._now
        while self._report_s == greeted_s:
            yield
            self._listen(expect_reports=True)
        if self.pose == (0.0, 0.0) and left_at.distance(self.pose) > _ARRIVED_RAD:
            self.zero_lost = True
        self._goal = sent = self.pose
        self.fault = ""
        while True:
            if self._goal != sent:
                sent = self._goal
                # Both axes go in every frame: a lone "unchanged" is read as -200°.
                words = [round(100 * math.degrees(angle)) for angle in self._signed(sent)]
                first, second = words[self._order]
                echo = f"->MSG: JJAM:{first} {second} ".encode()
                yield from self._exchange(frame(b"JJAM", first, second), echo, _RESENDS)
                self._turning = True  # Until a report that is newer than the echo.
            self._listen(expect_reports=True)
            self.moving = self._turning or self.pose.distance(self._goal) > _ARRIVED_RAD
            yield

    def _exchange(self, message: bytes, echo: bytes, tries: int) -> Iterator[None]:
        """Send until it is echoed. Frames that reach the board together overwrite each other."""
        for _ in range(tries):
            self._heard = b""
            self._serial.write(message)
            deadline = self._now + _ECHO_S
            while self._now < deadline:
                yield
                if echo in self._listen(expect_reports=not self.fault):
                    return
        raise LinkError("does not answer as a JJRobots board does. Check the port and its power.")

    def _listen(self, expect_reports: bool) -> bytes:
        """Take in the position reports. Gives the new bytes, with the line that they continue."""
        heard = self._heard + self._serial.read(self._serial.in_waiting)
        self._heard = heard.rpartition(b"\n")[2][-256:]
        for report in _TELEMETRY.findall(heard):
            first, second, *speeds = map(float, report)
            self.pose = self._signed(Pose.from_degrees(*[first, second][self._order]))
            self._turning = any(speeds)
            self._report_s = self._now
        if expect_reports and self._now - self._report_s > _SILENCE_S:
            raise LinkError("has stopped reporting. Check the board's power.")
        return heard

    def _signed(self, pose: Pose) -> Pose:
        return Pose(pose.pan * self._signs[0], pose.tilt * self._signs[1])
