"""MCAP files whose recorder was killed, or whose disk ran full: they have no footer."""

import mmap
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # Opcode and length.
_FOOTER, _DATA_END = 0x02, 0x0F


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """`path`, or if it is an MCAP that was cut short, a closed copy of its complete records."""
    if path.suffix != ".mcap" or path.stat().st_size <= len(_MAGIC):
        yield path
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = len(_MAGIC)
        if data[:end] != _MAGIC or data[-end:] == _MAGIC:
            yield path
            return
        while end + _RECORD.size <= len(data):
            opcode, length = _RECORD.unpack_from(data, end)
            if opcode in (0, _DATA_END) or end + _RECORD.size + length > len(data):
                break
            end += _RECORD.size + length
        with NamedTemporaryFile(suffix=".mcap") as copy:
            copy.write(memoryview(data)[:end])
            copy.write(_RECORD.pack(_FOOTER, 20) + bytes(20) + _MAGIC)  # It names no summary.
            copy.flush()
            yield Path(copy.name)
