"""A device on a serial port, which may be missing, wrong or pulled out at any time."""

import errno
import math
import termios
from collections.abc import Iterator

import serial
from serial.tools import list_ports

from mmec.laser.head import CONNECTING

_RETRY_S = 1.0
_IO_TIMEOUT_S = 0.15
PORT_ERRORS = (OSError, termios.error)


class LinkError(Exception):
    """The device does not answer as it should."""


class SerialDevice:
    """Opens the port, runs `_session` one step a poll, and starts again whenever that fails."""

    def __init__(self, name: str, parameter: str, port: str) -> None:
        self.fault = CONNECTING
        self._name, self._parameter = name, parameter
        self._serial = serial.Serial(
            baudrate=115200, timeout=_IO_TIMEOUT_S, write_timeout=_IO_TIMEOUT_S, exclusive=True
        )
        self._serial.port = port
        self._steps: Iterator[None] | None = None
        self._retry_s = self._now = -math.inf

    def poll(self, now: float) -> None:
        self._now = now
        if not self._steps and now < self._retry_s:
            return
        try:
            if not self._steps:
                self._serial.open()
                self._steps = self._session()
            next(self._steps)
        except (*PORT_ERRORS, LinkError) as error:
            self.fault = self._explain(error)
            self._retry_s = now + _RETRY_S
            self.close()

    def close(self) -> None:
        self._steps = None
        self._serial.close()

    def _session(self) -> Iterator[None]:
        """Greet the device, clear `fault`, and serve it for ever."""
        raise NotImplementedError

    def _explain(self, error: Exception) -> str:
        port, code = self._serial.port, getattr(error, "errno", None)
        choose = f"Set `{self._parameter}:=` to its port."
        if not port:
            cause = f"no port is given. {choose}"
        elif isinstance(error, LinkError):
            cause = f"{port} {error}"
        elif self._serial.is_open:
            cause = f"{port} was lost. Check the cable; it reconnects by itself."
        elif code == errno.EACCES:
            cause = (
                f"no permission for {port}. Run `sudo usermod -aG dialout $USER` and log in again."
            )
        elif code in (errno.EBUSY, errno.EAGAIN):
            cause = f"another program is using {port}. Close it."
        elif code == errno.ENOENT:
            cause = f"{port} does not exist. Plug it in. {choose}"
        else:
            cause = f"{port} is not a serial port that works. {choose}"
        found = [f"{info.device} ({info.description})" for info in sorted(list_ports.comports())]
        return f"Cannot use the {self._name}: {cause} Ports found: {', '.join(found) or 'none'}."
