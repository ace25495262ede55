"""Reclaiming the shared memory that a killed node leaves behind."""

import fcntl
from contextlib import suppress
from pathlib import Path

_SEGMENT_BYTES = 16 << 20  # As config/fastdds_*.xml sets it. Fast DDS's own default is 512 kB.


def reclaim(folder: Path = Path("/dev/shm")) -> None:
    """Remove Fast DDS's frame-sized segments whose owner is dead, as `fastdds shm clean` does.

    An owner locks the `_el` file before it makes the segment, and for as long as it lives.
    """
    for lock in folder.glob("fastrtps_*_el"):
        segment = lock.with_name(lock.name.removesuffix("_el"))
        with suppress(OSError):  # It is in use, another user's, or has just gone.
            if segment.stat().st_size >= _SEGMENT_BYTES:
                with lock.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    segment.unlink()
                    lock.unlink()
