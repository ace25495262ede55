"""The cache folder. Entries appear whole or not at all, whoever else is making them."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from mmec.errors import ModelError
from mmec.runtime.progress import shown


def cache_folder() -> Path:
    """`MMEC_CACHE`, else `mmec` in the user's cache folder."""
    return Path(os.environ.get("MMEC_CACHE") or user_cache_path("mmec"))


def cached(name: str, fill: Callable[[Path], None], job: str = "preparing a model") -> Path:
    """Return the cache's folder `name`. If it is missing, `fill` writes it first.

    `job` tells the user what takes the time, such as "downloading X".
    """
    entry = cache_folder() / name
    try:
        if not entry.is_dir():
            _make(entry, fill, job)
    except OSError as error:
        raise ModelError(
            f"Cannot prepare {entry}: {error.strerror or error}. If that folder is read-only or "
            "full, set MMEC_CACHE to another."
        ) from error
    return entry


def _make(entry: Path, fill: Callable[[Path], None], job: str) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{entry}.lock"):
        if not entry.is_dir():
            partial = Path(f"{entry}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            with shown(job, partial, cache_folder() / "progress"):
                fill(partial)
            partial.rename(entry)
