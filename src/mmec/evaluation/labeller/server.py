"""What the labeller's page shows and does."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from mmec.console.access import Access, new_token
from mmec.console.settings import ConsoleSettings
from mmec.console.site import Site
from mmec.errors import InputError, SettingError
from mmec.evaluation.cases import Line
from mmec.evaluation.labeller.catalogue import Catalogue, Entry, Json
from mmec.evaluation.labeller.film import Film, Shot
from mmec.evaluation.labeller.outliner import Outliner
from mmec.geometry import Box
from mmec.jsonl import parse_text
from mmec.recording import case_file

_EDITED = ("u1", "u2", "label", "target_box", "key_frame", "tags", "start", "end")


class Open(BaseModel):
    action: Literal["open"]
    key: str


class Outline(BaseModel):
    action: Literal["outline"]
    key: str
    frame: int
    pixel: tuple[FiniteFloat, FiniteFloat]


class Save(BaseModel):
    """With `another`, the case of that key stays, and this one joins it."""

    action: Literal["save"]
    key: str
    values: Json
    another: bool = False


class Remove(BaseModel):
    action: Literal["remove"]
    key: str


Action = Open | Outline | Save | Remove
_ACTIONS: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="action")])


class Labeller:
    def __init__(self, catalogue: Catalogue, outliner: Outliner) -> None:
        self._catalogue, self._outliner = catalogue, outliner
        self._lock = threading.Lock()
        self._opened: tuple[str, Film] | None = None

    def state(self) -> Json:
        try:
            entries = self._catalogue.entries()
        except InputError as error:
            return {"error": str(error)}
        listed = [{"key": each.key, "saved": each.saved, "case": each.case} for each in entries]
        return {"file": str(self._catalogue.file), "entries": listed}

    def picture(self, name: str) -> bytes | None:
        """`KEY/NUMBER`: a frame of that case's recording."""
        key, _, number = name.partition("/")
        with self._lock, suppress(InputError, ValueError):
            return self._shot(key, int(number)).snapshot.jpeg
        return None

    def act(self, action: Action) -> Json | None:
        with self._lock:
            if isinstance(action, Open):
                film = self._film(action.key)
                shots = film.shots.items()
                return {
                    "frames": [{"number": n, "time": s.stamp_s, "size": s.size} for n, s in shots],
                    "words": [{"time": each.stamp_s, "text": each.text} for each in film.words],
                }
            if isinstance(action, Outline):
                return {"boxes": self._outline(action)}
            try:
                if isinstance(action, Save):
                    return {"key": self._save(action).key}
                case_file.change(self._catalogue.file, self._entry(action.key).case, None)
            except OSError as error:
                raise InputError(
                    f"Cannot write {self._catalogue.file}: {error.strerror}."
                ) from error
            return None

    def _entry(self, key: str) -> Entry:
        for entry in self._catalogue.entries():
            if entry.key == key:
                return entry
        raise InputError(f"That case has been changed in {self._catalogue.file}. Reload the page.")

    def _film(self, key: str) -> Film:
        if not self._opened or self._opened[0] != key:
            entry = self._entry(key)
            topic, number = entry.case.get("image_topic"), entry.case.get("key_frame")
            self._opened = key, Film(self._catalogue.path_of(entry), topic, [number or 0])
        return self._opened[1]

    def _shot(self, key: str, number: int) -> Shot:
        if shot := self._film(key).shots.get(number):
            return shot
        raise InputError(f"The recording has no frame {number}.")

    def _outline(self, action: Outline) -> list[tuple[int, int, int, int]]:
        shot = self._shot(action.key, action.frame)
        if not Box(0, 0, *shot.size).contains(action.pixel):
            return []
        scale, (x, y) = shot.snapshot.scale, action.pixel
        boxes = self._outliner.boxes(shot.snapshot.image, (x * scale, y * scale))
        return [Box(*np.divide(box, scale).tolist()).rounded() for box in boxes]

    def _save(self, action: Save) -> Entry:
        entry, film = self._entry(action.key), self._film(action.key)
        case = entry.case | {name: action.values.get(name) for name in _EDITED}
        # Null says "no correction" in these two. Elsewhere it says nothing.
        unset = [name for name in _EDITED if case[name] in (None, [])]
        case = {k: v for k, v in case.items() if k not in unset or k in ("label", "target_box")}
        line = parse_text(json.dumps(case), Line, "Not saved")
        if not (line.u1 or film.words):
            raise InputError("Not saved: the recording holds no words, so give both utterances.")
        if line.key_frame is not None:
            self._shot(action.key, line.key_frame)
        if case.get("target_box") != entry.case.get("target_box"):
            case["labels"] = "labeller"
        old = entry.case if entry.saved and not action.another else None
        case_file.change(self._catalogue.file, old, case)
        self._opened = Entry(case, True).key, film
        return Entry(case, True)


def serve(labeller: Labeller, port: int) -> Site[Action]:
    """On loopback, and with a token: the recordings are closed to the machine's other users."""
    settings = ConsoleSettings(console_token=new_token())
    folder = Path(__file__).with_name("static")
    try:
        return Site((settings.console_address, port), Access(settings), folder, labeller, _ACTIONS)
    except (OSError, OverflowError) as error:
        raise SettingError(
            f"Cannot listen on port {port}: {error}. Choose another --port."
        ) from error
