"""Deleting compiled networks that nothing loads any more. Each can be made again offline."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

_DAY_S = 86_400
_FORGOTTEN_S = 90 * _DAY_S
_DIGEST = "[0-9a-f]" * 16  # Nothing else is touched, in case the cache shares a folder.
_LEFT_BY_OLDER_RELEASES = (f"compiled/*-{_DIGEST}", f"native/{_DIGEST}")


def prune(used: Path) -> None:
    """Mark the entry `used`, named `NETWORK-DIGEST`, as used now. Delete what it has replaced.

    A day's grace lets two installations share a cache. A process keeps what it has loaded.
    """
    with suppress(OSError):  # The cache may be read-only, or another process be at the same job.
        os.utime(used)
        now, made_s = time.time(), min(file.stat().st_mtime for file in used.iterdir())
        stale = [old for name in _LEFT_BY_OLDER_RELEASES for old in used.parents[1].glob(name)]
        for entry in used.parent.glob(f"*-{_DIGEST}"):
            used_s = entry.stat().st_mtime
            replaced = _network(entry) == _network(used) and used_s < made_s
            if replaced or now - used_s > _FORGOTTEN_S:
                stale.append(entry)
        for entry in stale:
            if entry.exists() and now - entry.stat().st_mtime > _DAY_S:
                # An entry is whole or not there, so it loses its name first.
                shutil.rmtree(entry.rename(entry.with_name(f"{entry.name}.{os.getpid()}.old")))
                Path(f"{entry}.lock").unlink(missing_ok=True)


def _network(entry: Path) -> str:
    return entry.name.rpartition("-")[0]
