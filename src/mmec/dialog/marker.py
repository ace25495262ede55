"""A file that exists while a correction is under way, so that a restart knows it dropped one."""

import time
from contextlib import suppress
from urllib.parse import quote

from mmec.runtime.cache import cache_folder

_FRESH_S = 120.0
_PATIENCE_S = 15.0  # A listener that has not been found again by then has left.


class Marker:
    """`name` tells this dialog from others on the machine. A full disk costs only the apology.

    The file holds the number of those who listen to the robot's speech. A restarted dialog takes
    seconds to discover them, and what it says before then reaches nobody.
    """

    def __init__(self, name: str) -> None:
        self._path = cache_folder() / "correcting" / quote(name, safe="")
        self._started_s = time.monotonic()
        self._owed: int | None = None
        self._set = False
        with suppress(OSError, ValueError):
            age_s = time.time() - self._path.stat().st_mtime
            self._set = True
            if age_s < _FRESH_S:
                self._owed = int(self._path.read_text())

    def apology_is_due(self, listeners: int) -> bool:
        """True once, if a correction was dropped and its listeners are back."""
        patient = time.monotonic() - self._started_s < _PATIENCE_S
        if self._owed is None or (listeners < self._owed and patient):
            return False
        self._owed = None
        return True

    def set(self, correcting: bool, listeners: int) -> None:
        if correcting:
            self._owed = None  # The person has started again.
        if self._owed is not None or correcting == self._set:
            return
        self._set = correcting
        with suppress(OSError):
            if correcting:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.write_text(str(listeners))
            else:
                self._path.unlink()
