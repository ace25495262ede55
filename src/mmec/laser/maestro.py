"""A Pololu Maestro on its USB command port: two servos, a beam switch, or both."""

import math
import struct
from collections.abc import Generator, Iterator
from contextlib import suppress

import numpy as np

from mmec.laser.kinematics import Pose, watch_pose
from mmec.laser.serial_link import PORT_ERRORS, LinkError, SerialDevice
from mmec.laser.settings import LaserSettings

_SET_TARGET, _SET_SPEED, _SET_ACCELERATION, _GET_POSITION, _GET_ERRORS = b"\x84\x87\x89\x90\xa1"
_TIMED_OUT = 1 << 5
_ERROR_BITS = 0x1FF
_HIGH = 6000  # An output is high from here up.
_ON, _OFF = 7000, 0  # Zero also stops the pulses of a channel that was left in servo mode.
_SILENCE_S = 0.55
_LIMP_S = 0.4  # A limp servo's first move ignores the speed limit, and cannot be followed.
_BAD_REPLIES = 3

_NO_TIMEOUT = (
    "The Maestro's serial timeout is off or too long, so the beam would stay on if this host "
    "died. In the Maestro Control Center, set Serial Settings > Timeout to 0.50 s."
)
_STAYS_HIGH = (
    "The Maestro leaves the beam on after a timeout. In the Maestro Control Center, set its "
    "channel's Mode to Output, and 'On startup or error' to Off."
)


def command(code: int, channel: int, value: int) -> bytes:
    return bytes([code, channel, value & 0x7F, value >> 7 & 0x7F])


class Maestro(SerialDevice):
    """Every poll is a keep-alive. When the polls stop, the board's timeout ends the beam."""

    zero_lost = False

    def __init__(
        self, settings: LaserSettings, parameter: str, *, servos: bool, beam: bool
    ) -> None:
        """`parameter` is the setting that names the port."""
        super().__init__("Maestro", parameter, getattr(settings, parameter))
        self.pose = self._goal = watch_pose(settings)
        self.moving = self.proven = False
        self.unsafe = ""
        self._settings = settings
        self._servos = [settings.pan_channel, settings.tilt_channel] if servos else []
        self._beam = [settings.beam_channel] if beam else []
        self._center = 4 * settings.servo_center_us
        self._scales = [
            4 * settings.servo_us_per_deg * (-1 if inverted else 1)
            for inverted in (settings.invert_pan, settings.invert_tilt)
        ]
        self._wanted = False
        self._lit_until_s = self._limp_until_s = -math.inf

    @property
    def lit(self) -> bool:
        """Without word from the board, the beam counts as on until its timeout has passed."""
        return self._now < self._lit_until_s

    def move(self, pose: Pose) -> None:
        self._goal, self.moving = pose, True

    def switch(self, on: bool) -> None:
        self._wanted = on

    def close(self) -> None:
        self._wanted = False
        if self._serial.is_open:
            with suppress(*PORT_ERRORS):
                self._serial.write(self._beam_command(False))
        super().close()

    def _session(self) -> Iterator[None]:
        self.proven = False
        # The first bytes may complete a command that a pulled cable cut in two.
        self._serial.write(self._beam_command(False) * 2)
        self._read(self._beam)
        if self._beam:
            yield from self._silence()
            self.unsafe = "" if self._read([])[0] & _TIMED_OUT else _NO_TIMEOUT
        self.fault = ""
        while True:
            yield from self._serve()

    def _serve(self) -> Iterator[None]:
        """Set the board up and follow the wishes, until an error resets its channels."""
        speed = max(round(abs(self._scales[0]) * self._settings.speed_deg_s / 100), 1)
        out = self._beam_command(False)
        for channel in self._servos + self._beam:
            out += command(_SET_SPEED, channel, speed if channel in self._servos else 0)
            out += command(_SET_ACCELERATION, channel, 0)
        self._limp_until_s = self._now + _LIMP_S
        self.moving = bool(self._servos)
        self._serial.write(out)
        sent: list[int] = []
        was_on = False
        yield
        while True:
            targets = self._targets()
            on = self._wanted and not self.unsafe and not self.moving
            out = self._beam_command(on) if on != was_on else b""
            if targets != sent:
                out += b"".join(map(command, [_SET_TARGET] * 2, self._servos, targets))
            if on:
                self._lit_until_s = self._now + _SILENCE_S
            self._serial.write(out)
            sent, was_on = targets, on
            errors, *positions = self._read(self._servos + self._beam)
            high = bool(self._beam) and positions.pop() >= _HIGH
            self._lit_until_s = self._now + _SILENCE_S if high else -math.inf
            if errors or high != on:
                return
            if self._servos:
                self.moving = positions != targets or self._now < self._limp_until_s
                self.pose = self._goal if positions == targets else self._pose(positions)
            if on and not self.proven:
                if (yield from self._prove()):
                    return
            else:
                yield

    def _prove(self) -> Generator[None, None, bool]:
        """Fall silent with the beam on, unless it must go off sooner. True if that ran through."""
        self._lit_until_s = self._now + 2 * _SILENCE_S
        for _ in self._silence():
            yield
            if not self._wanted:
                return False
        errors, level = self._read(self._beam)
        self.unsafe = _STAYS_HIGH if level >= _HIGH else "" if errors & _TIMED_OUT else _NO_TIMEOUT
        self.proven = not self.unsafe
        self._lit_until_s = self._now + _SILENCE_S if self.unsafe else -math.inf
        return True

    def _silence(self) -> Iterator[None]:
        yield  # The poll's time is from before the last exchange.
        deadline = self._now + _SILENCE_S
        while self._now < deadline:
            yield

    def _read(self, channels: list[int]) -> tuple[int, ...]:
        """The error bits, then each channel's position. Replies have no frame and no checksum."""
        query = b"".join(bytes([_GET_POSITION, channel]) for channel in channels)
        size = 2 * len(channels) + 2
        spoilt = 0
        for _ in range(_BAD_REPLIES):
            self._serial.reset_input_buffer()
            self._serial.write(query + bytes([_GET_ERRORS]))
            reply = self._serial.read(size)
            if len(reply) == size and not self._serial.in_waiting:
                *positions, errors = struct.unpack(f"<{size // 2}H", reply)
                if errors <= _ERROR_BITS and max(positions, default=0) < 1 << 14:
                    return errors | spoilt, *positions
            # The lost reply may have held errors, so this one counts as an error too.
            spoilt = 1
            self._serial.write(self._beam_command(False))
        raise LinkError(
            "does not answer as a Maestro does. Use its command port, the first of its two, and "
            "set its serial mode to USB Dual Port."
        )

    def _beam_command(self, on: bool) -> bytes:
        level = _ON if on else _OFF
        return b"".join(command(_SET_TARGET, channel, level) for channel in self._beam)

    def _targets(self) -> list[int]:
        angles = np.degrees(self._goal)
        pulses = (self._center + angles * self._scales).round().clip(1, (1 << 14) - 1)
        return [int(pulse) for pulse in pulses[: len(self._servos)]]

    def _pose(self, positions: list[int]) -> Pose:
        return Pose.from_degrees(*np.subtract(positions, self._center) / self._scales)
