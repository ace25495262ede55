"""A study's folder: a bag for each correction, and the cases of those that are labelled."""

import json
import os
import shutil
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from mmec.errors import InputError, SettingError
from mmec.recording import case_file
from mmec.recording.clip import Clip

DRAFT = "recorded.json"
"""In each bag's folder: its case as recorded, from which a labeller starts."""
_UNFINISHED = ".mmec-writing-"
_SPARE_BYTES = 200 * 10**6  # Of the disk, left for everything else.


class Folder:
    """Nothing that was saved is ever deleted. Only the owner can read what it writes."""

    def __init__(self, path: Path, limit_mb: int) -> None:
        self.path, self._limit_mb = path, limit_mb
        self._needed = 0
        try:
            path.mkdir(0o700, parents=True, exist_ok=True)
            with case_file.locked(path), TemporaryDirectory(dir=path):
                for leftover in path.glob(f"{_UNFINISHED}*"):
                    shutil.rmtree(leftover)
        except OSError as error:
            raise SettingError(f"Cannot record into {path}: {error.strerror}.") from error

    def count(self) -> int:
        return len(recorded_bags(self.path))

    def shortage(self) -> str:
        """Why a bag like the last one would not fit; empty if it would."""
        if _size(self.path) + self._needed > self._limit_mb * 10**6:
            return (
                f"Not recording: {self.path} has no room within its {self._limit_mb} MB. "
                "Move bags away, or raise 'record_limit_mb'."
            )
        if shutil.disk_usage(self.path).free < self._needed + _SPARE_BYTES:
            return f"Not recording: the disk of {self.path} is nearly full."
        return ""

    def save(self, clip: Clip, epoch_s: float) -> Path:
        """Raises `InputError` if there is no room. `epoch_s` is as in `Clip.write_bag`."""
        stem = time.strftime("%Y-%m-%d_%H%M%S", time.localtime(epoch_s + clip.events[0].time_s))
        with case_file.locked(self.path):
            if shortage := self.shortage():
                raise InputError(shortage)
            names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            name = next(name for name in names if not (self.path / name).exists())
            case = {"file": name} | clip.case
            with TemporaryDirectory(prefix=_UNFINISHED, dir=self.path) as private:
                bag = Path(private, name)
                clip.write_bag(bag, epoch_s)
                (bag / DRAFT).write_text(json.dumps(case) + "\n", encoding="utf-8")
                for file in bag.iterdir():
                    file.chmod(0o600)
                    with file.open("rb") as written:
                        os.fsync(written.fileno())
                bag.chmod(0o700)
                size, self._needed = _size(bag), 0
                shortage, self._needed = self.shortage(), size
                if shortage:
                    raise InputError(shortage)
                bag.rename(self.path / name)
        if clip.labelled:
            case_file.change(self.path / case_file.NAME, None, case)
        return self.path / name


def recorded_bags(folder: Path) -> list[Path]:
    return sorted(draft.parent for draft in folder.glob(f"*/{DRAFT}"))


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
