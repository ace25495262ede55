"""The cases of a file, and the recordings beside it that have none yet."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import RootModel

from mmec.errors import InputError
from mmec.evaluation.cases import Line
from mmec.jsonl import parse_text, read_file, read_lines
from mmec.media.bag import BAG_SUFFIXES
from mmec.media.sources import is_photo
from mmec.recording import case_file
from mmec.recording.folder import DRAFT, recorded_bags

Json = dict[str, Any]
_VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ogv", ".mpg", ".mts")


class _AsWritten(RootModel[Json]):
    """With the keys that mmec does not know, which are the user's to keep."""


@dataclass(frozen=True)
class Entry:
    """`case` is a line of the case file if it is `saved`, and else a draft."""

    case: Json
    saved: bool

    @property
    def key(self) -> str:
        return hashlib.sha256(json.dumps([self.case, self.saved]).encode()).hexdigest()[:16]


class Catalogue:
    """`path` is a case file, a folder of recordings, or one recording."""

    def __init__(self, path: Path, cases: Path | None = None) -> None:
        if not path.exists():
            raise InputError(f"There is no {path}.")
        self._path = path.absolute()
        self._is_cases = path.suffix == ".jsonl"
        self._is_one = not self._is_cases and (path.is_file() or _is_recording(path))
        beside = (self._path.parent if self._is_one else self._path) / case_file.NAME
        self.file = self._path if self._is_cases else (cases or beside).absolute()
        if not self.file.parent.is_dir():
            raise InputError(f"There is no folder {self.file.parent}.")
        if not self.entries():
            raise InputError(f"{path} holds no case, and no photo, video or bag.")

    def entries(self) -> list[Entry]:
        """Read anew each time, since a recorder may be adding to them."""
        saved = [Entry(case, True) for case in self._cases()]
        if self._is_one:
            saved = [each for each in saved if self.path_of(each) == self._path.resolve()]
        labelled = {self.path_of(each) for each in saved}
        drafts = [
            self._draft(each) for each in self._recordings() if each.resolve() not in labelled
        ]
        return sorted(saved + drafts, key=lambda entry: entry.case["file"])

    def path_of(self, entry: Entry) -> Path:
        return Path(self.file.parent, entry.case["file"].strip()).resolve()

    def _cases(self) -> list[Json]:
        cases = []
        for number, line in enumerate(
            read_lines(self.file, _AsWritten) if self.file.exists() else ()
        ):
            if isinstance(line, InputError):
                raise line
            parse_text(json.dumps(line.root), Line, f"{self.file}, case {number + 1}")
            cases.append(line.root)
        return cases

    def _recordings(self) -> list[Path]:
        if self._is_cases:
            return recorded_bags(self.file.parent)
        if self._is_one:
            return [self._path]
        return [each for each in self._path.glob("[!.]*") if _is_recording(each)]

    def _draft(self, recording: Path) -> Entry:
        draft = recording / DRAFT
        case = read_file(draft, _AsWritten).root if draft.is_file() else {}
        return Entry(case | {"file": os.path.relpath(recording, self.file.parent)}, False)


def _is_recording(path: Path) -> bool:
    if path.is_dir():
        suffixes = {each.suffix for each in path.glob("*")}
        bare_bag = suffixes and suffixes <= set(BAG_SUFFIXES)
        return bool((path / "metadata.yaml").exists() or bare_bag)
    return path.suffix.lower() in (*BAG_SUFFIXES, *_VIDEO_SUFFIXES) or is_photo(path)
