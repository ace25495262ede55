"""The cache folder. Entries appear whole or not at all, whoever else is making them."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path


def cache_folder() -> Path:
    """`MMEC_CACHE`, else `mmec` in the user's cache folder."""
    return Path(os.environ.get("MMEC_CACHE") or user_cache_path("mmec"))


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the cache's folder `name`. If it is missing, `fill` writes it first."""
    entry = cache_folder() / name
    if not entry.is_dir():
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{entry}.lock"):
            if not entry.is_dir():
                partial = Path(f"{entry}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                fill(partial)
                partial.rename(entry)
    return entry
