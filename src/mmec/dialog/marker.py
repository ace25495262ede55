"""A file that exists while a correction is under way, so that a restart knows it dropped one."""

import time
from contextlib import suppress
from urllib.parse import quote

from mmec.runtime.cache import cache_folder

_FRESH_S = 120.0


class Marker:
    """`name` tells this dialog from others on the machine. A full disk costs only the apology."""

    def __init__(self, name: str) -> None:
        self._path = cache_folder() / "correcting" / quote(name, safe="")
        self._set = False
        self.dropped = False
        with suppress(OSError):
            self.dropped = time.time() - self._path.stat().st_mtime < _FRESH_S
            self._path.unlink()

    def set(self, correcting: bool) -> None:
        if correcting == self._set:
            return
        self._set = correcting
        with suppress(OSError):
            if correcting:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.touch()
            else:
                self._path.unlink()
