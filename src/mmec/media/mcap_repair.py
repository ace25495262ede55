"""MCAP files whose recorder was killed, or whose disk ran full: they have no footer."""

import io
import os
import struct
from pathlib import Path, PosixPath
from typing import Any

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # Opcode and length.
_FOOTER, _DATA_END = 0x02, 0x0F
_ENDING = _RECORD.pack(_FOOTER, 20) + bytes(20) + _MAGIC  # It names no summary.


def whole(path: Path) -> Path:
    """`path`, or if it is an MCAP that was cut short, one that reads as if it had been closed."""
    if path.suffix != ".mcap" or path.stat().st_size <= len(_MAGIC):
        return path
    with path.open("rb") as file:
        start = file.read(len(_MAGIC))
        file.seek(-len(_MAGIC), os.SEEK_END)
        return _CutPath(path) if start == _MAGIC != file.read() else path


class _CutPath(PosixPath):
    def open(self, *_: Any, **__: Any) -> Any:
        return io.BufferedReader(_Closed(self))


class _Closed(io.RawIOBase):
    """A file's complete records, and then a footer. A copy might not fit on the disk."""

    def __init__(self, path: Path) -> None:
        self._file = io.FileIO(path)
        self._at, self._end, size = 0, len(_MAGIC), path.stat().st_size
        while self._end + _RECORD.size <= size:
            opcode, length = _RECORD.unpack(os.pread(self._file.fileno(), _RECORD.size, self._end))
            if opcode in (0, _DATA_END) or self._end + _RECORD.size + length > size:
                break
            self._end += _RECORD.size + length

    def readinto(self, buffer: Any) -> int:
        if self._at < self._end:
            data = os.pread(self._file.fileno(), min(len(buffer), self._end - self._at), self._at)
        else:
            data = _ENDING[self._at - self._end :][: len(buffer)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._end + len(_ENDING))[whence]
        return self._at

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()
