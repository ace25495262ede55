"""A Pololu Maestro on a pseudo-terminal, written from its user's guide."""

import math
import os
import select
import threading
import time
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

_DATA_BYTES = {0x84: 3, 0x87: 3, 0x89: 3, 0x90: 1, 0x93: 0, 0xA1: 0, 0xA2: 0}
_PROTOCOL_ERROR, _TIMED_OUT = 1 << 4, 1 << 5
_SERVO_RANGE = (992 * 4, 2000 * 4)


class Emulator:
    """A device behind the link `port`, on a thread of its own. It keeps power when unplugged.

    `line` stands for the wire: it turns each reply into the pieces that arrive, 2 ms apart.
    """

    def __init__(self, port: Path) -> None:
        self.port = port
        self.received = b""
        self.line: Callable[[bytes], list[bytes]] = lambda reply: [reply]
        self._ends: tuple[int, int] | None = None
        self._running = True
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self.plug()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._running = False
        self._thread.join()
        self.unplug()

    def plug(self) -> None:
        own, host = os.openpty()
        tty.setraw(host)
        os.set_blocking(own, False)
        self.port.symlink_to(os.ttyname(host))
        self._ends = own, host

    def unplug(self) -> None:
        ends, self._ends = self._ends, None
        if ends:
            with self._lock:
                self.port.unlink()
                for end in ends:
                    os.close(end)

    def advance(self, now: float, data: bytes) -> bytes:
        """Let time pass, take what the host sent, and give what the device says."""
        raise NotImplementedError

    def _run(self) -> None:
        while self._running:
            time.sleep(0.002)  # Outside the lock, which is not fair: `unplug` must get its turn.
            with self._lock:
                ends = [self._ends[0]] if self._ends else []
                data = os.read(ends[0], 4096) if select.select(ends, [], [], 0)[0] else b""
                self.received += data
                reply = self.advance(time.monotonic(), data)
                for index, piece in enumerate(self.line(reply) if reply and ends else []):
                    time.sleep(0.002 if index else 0)
                    with suppress(BlockingIOError):  # Nobody is reading.
                        os.write(ends[0], piece)


class MaestroEmulator(Emulator):
    """`timeout_s` of zero is off, as from the factory. `ignoring` keeps its state on an error."""

    def __init__(
        self, port: Path, timeout_s: float = 0.5, beam: int = 2, ignoring: tuple[int, ...] = ()
    ) -> None:
        super().__init__(port)
        self.positions = [0.0] * 24
        self.errors = 0
        self.beam_changes: list[tuple[float, bool]] = []
        self.moved_while_lit = False
        self._targets, self._speeds = [0] * 24, [0] * 24
        self._timeout_s, self._beam, self._ignoring = timeout_s, beam, ignoring
        self._heard_s, self._now = math.inf, time.monotonic()
        self._packet: list[int] = []

    @property
    def beam_on(self) -> bool:
        return self.positions[self._beam] >= 6000

    def advance(self, now: float, data: bytes) -> bytes:
        elapsed_s, self._now = now - self._now, now
        if self._timeout_s and now - self._heard_s > self._timeout_s:
            self._heard_s = math.inf
            self._fail(_TIMED_OUT)
        for channel, (position, target) in enumerate(
            zip(self.positions, self._targets, strict=True)
        ):
            reach = self._speeds[channel] * elapsed_s * 100  # Quarter microseconds in 10 ms.
            self._set(channel, min(max(target, position - reach), position + reach))
        return b"".join(self._take(byte) for byte in data)

    def _take(self, byte: int) -> bytes:
        starts = byte >= 0x80
        if starts == bool(self._packet) or (starts and byte not in _DATA_BYTES):
            self._fail(_PROTOCOL_ERROR)
        if starts or not self._packet:
            self._packet = [byte] if byte in _DATA_BYTES else []
        else:
            self._packet.append(byte)
        if not self._packet or len(self._packet) <= _DATA_BYTES[self._packet[0]]:
            return b""
        packet, self._packet, self._heard_s = self._packet, [], self._now
        return self._obey(*packet)

    def _obey(self, code: int, channel: int = 0, low: int = 0, high: int = 0) -> bytes:
        value = low | high << 7
        if channel >= len(self.positions):
            self._fail(_PROTOCOL_ERROR)
        elif code == 0x84:
            if value and channel != self._beam:
                value = min(max(value, _SERVO_RANGE[0]), _SERVO_RANGE[1])
            self._targets[channel] = value
            if not (value and self.positions[channel] and self._speeds[channel]):
                self._set(channel, value)
        elif code == 0x87:
            self._speeds[channel] = value
        elif code == 0x90:
            return round(self.positions[channel]).to_bytes(2, "little")
        elif code == 0x93:
            return bytes([self.positions != self._targets])
        elif code == 0xA1:
            errors, self.errors = self.errors, 0
            return errors.to_bytes(2, "little")
        elif code == 0xA2:
            self._fail(0)
        return b""

    def _fail(self, error: int) -> None:
        self.errors |= error
        for channel in set(range(len(self.positions))) - set(self._ignoring):
            self._targets[channel] = 0
            self._set(channel, 0)

    def _set(self, channel: int, position: float) -> None:
        was_on, moved = self.beam_on, position not in (0, self.positions[channel])
        self.positions[channel] = position
        self.moved_while_lit |= was_on and moved and channel != self._beam
        if self.beam_on != was_on:
            self.beam_changes.append((self._now, self.beam_on))
