"""Real drivers in real time, and the JJRobots board that they talk to."""

import struct
import time

from mmec.laser.heads import real_head
from mmec.laser.settings import LaserSettings
from mmec.testing.laser_bench import Bench
from mmec.testing.laser_emulator import Emulator

CHATTER = b"JJROBOTS\r\nInit WIFI...\r\nAT+RST\r\n\xff\xfe\x00ready\r\n#12,\r\n!Timeout!\r\n"


def real_time(_now):
    time.sleep(0.005)
    return time.monotonic()


def real_bench(**settings):
    """A bench whose head is a serial driver. Its picture shows no dot."""
    settings = LaserSettings(**{"live_camera": True} | settings)
    return Bench(settings, head=real_head(settings), pace=real_time, detector_s=0.02)


def connected(**settings):
    bench = real_bench(**settings)
    assert bench.run(10, lambda: not any(d.fault for d in bench.head.devices)), bench.pointer.fault
    return bench.rest()


class JJRobotsEmulator(Emulator):
    """The stock two-axis firmware. `angles` are in degrees, by the board's own axes."""

    def __init__(self, port, boot_s=0.3, speed_deg_s=200.0):
        super().__init__(port)
        self.frames = []
        self.overwritten = 0
        self.deaf_frames = 0
        self.speed_deg_s = speed_deg_s
        self._boot_s = boot_s
        self.reboot()

    def reboot(self):
        self.angles, self.targets = [0.0, 0.0], [0.0, 0.0]
        self._window = bytes(20)
        self._now = self._said_s = time.monotonic()
        self._ready_s = self._now + self._boot_s

    def advance(self, now, data):
        reach, self._now = self.speed_deg_s * (now - self._now), now
        due = now - self._said_s >= 0.1
        self._said_s = now if due else self._said_s
        if now < self._ready_s:
            return CHATTER if due else b""
        pairs = list(zip(self.angles, self.targets, strict=True))
        self.angles = [min(max(target, at - reach), at + reach) for at, target in pairs]
        said, moves = b"", []
        for byte in data:
            self._window = self._window[1:] + bytes([byte])
            said += self._parse(moves)
        if moves:
            self.overwritten += len(moves) - 1
            if moves[-1] != (-20000, -20000):
                self.targets = [word / 100 for word in moves[-1]]
        if due:
            steps = [round(angle / 0.028125) * 0.028125 for angle in self.angles]
            speeds = [0 if at == target else 900 for at, target in pairs]
            said += "#{:.2f},{:.2f},{},{}\r\n".format(*steps, *speeds).encode()
        return said

    def _parse(self, moves):
        header, words = self._window[:4], struct.unpack(">8h", self._window[4:])
        if header not in (b"JJAH", b"JJAM", b"JJAS", b"JJAC", b"JJAE"):
            return b""
        if self.deaf_frames:
            self.deaf_frames -= 1
            return b""
        self.frames.append(self._window)
        if header == b"JJAM":
            moves.append(words[:2])
        echoes = {
            b"JJAH": " HELLO!\r\n",
            b"JJAM": "{} {} {}\r\n",
            b"JJAS": " SPEED XY:{} SPEED Z:{} ACC XY:{}ACC Z:{} TRAJ S:{}",
        }
        return b"->MSG: " + header + b":" + echoes.get(header, "\r\n").format(*words).encode()
