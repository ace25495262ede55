"""Scenes from a robot's own list of objects: the second paper's oracle input."""

from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from mmec.geometry import Array, sigmoid
from mmec.memory.names import MAX_NAME_CHARACTERS, name_key
from mmec.reference.language import lexicon
from mmec.reference.language.expression import Kind
from mmec.reference.reasoning.density import ground_density, raised
from mmec.reference.reasoning.graph import SceneGraph, Viewer, known, similar
from mmec.reference.words import Words

MAX_OBJECTS = 1000
Metres = Annotated[float, Field(ge=-1e6, le=1e6)]
Position = tuple[Metres, Metres, Metres]
Text = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)] | None
_UNSTATED = 0.3  # How well a word fits an attribute that the scene leaves out.
_SIZE_FITS = (0.99, 0.6, 0.05, 0.01, 0.01)  # by how many levels the sizes differ
_OPPOSITES = {"tall": "short", "long": "short", "wide": "thin"}


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class SceneObject(_Part):
    id: str | int
    name: Text = None
    color: Text = None
    shape: Text = None
    size: Text = None
    position: Position


class Speaker(_Part):
    position: Position
    yaw: float


class TrackSample(_Part):
    t: float
    head: Position
    wrist: Position


class Scene(_Part):
    """The robot is at the origin and faces +x; z is up."""

    objects: list[SceneObject] = Field(max_length=MAX_OBJECTS)
    speaker: Speaker | None = None
    track: list[TrackSample] | None = None

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({each.id for each in self.objects}) < len(self.objects):
            raise ValueError("two objects have the same id")
        return self

    def names(self) -> set[str]:
        """The names that must be read whole. Not "red cube", whose colour is a step."""
        keys = {name_key(each.name or "") for each in self.objects}
        adjectives = lexicon.known_words("color") | lexicon.known_words("size")
        return {key for key in keys if key and lexicon.stem(key.split()[0]) not in adjectives}


class OracleGraph(SceneGraph):
    def __init__(self, scene: Scene, words: Words) -> None:
        positions = np.reshape([each.position for each in scene.objects], (-1, 3))
        super().__init__(positions[:, :2], positions[:, 2])
        self._objects, self._words = scene.objects, words
        if speaker := scene.speaker:
            self.speaker = self.me = Viewer(np.array(speaker.position[:2]), speaker.yaw)
        heads = np.reshape([sample.head for sample in scene.track or ()], (-1, 3))
        wrists = np.reshape([sample.wrist for sample in scene.track or ()], (-1, 3))
        gesture = raised(heads, wrists)
        self.pointing = ground_density(heads[gesture], wrists[gesture], positions)

    def evidence(self, kind: Kind, word: str, name: str) -> Array:
        fits = [self._fit(kind, word, each) for each in self._objects]
        # With a cup in the scene, "cup" hardly means the mug.
        exact = kind is Kind.NAME and lexicon.SAME in fits
        fits = [0.2 if exact and fit == lexicon.SYNONYM else fit for fit in fits]
        rows = [
            similar(np.array([self._words.cosine(word, _text(kind, each)) * (1 - 0.3 * exact)]))
            if fit is None
            else known(np.array([fit]))
            for fit, each in zip(fits, self._objects, strict=True)
        ]
        return np.concatenate(rows)

    def extent(self, axis: str) -> Array:
        sizes = np.array([0.4 * self._level(each.size or "medium") for each in self._objects])
        for word, sign in [(axis, 1), (_OPPOSITES[axis], -1)] if axis != "big" else []:
            fits = [self._fit(Kind.SHAPE, word, each) or 0 for each in self._objects]
            sizes += sign * (np.array(fits) >= lexicon.SYNONYM)
        return sizes

    def supports(self) -> Array:
        offsets = np.linalg.norm(self.ground[:, None] - self.ground, axis=2)
        rise = self.height[:, None] - self.height
        reach = np.clip(1.2 * rise, 0.08, 1.0)  # What is high, like a table, is also wide.
        resting: Array = sigmoid(8 * (1 - offsets / reach)) * (rise > -0.005)
        return resting

    def _fit(self, kind: Kind, word: str, thing: SceneObject) -> float | None:
        said, text = set(lexicon.stem(word).split()), _text(kind, thing)
        if kind is Kind.SIZE and thing.size:
            levels = self._level(word), self._level(thing.size)
            return 0.2 if 0 in levels and any(levels) else _SIZE_FITS[abs(levels[0] - levels[1])]
        fit = lexicon.agreement(kind.value, word, text) if kind is not Kind.QUALITY else None
        # Attributes are free text: the name may be "red cube", and the shape "cube".
        mentioned = said <= set(lexicon.stem(_text(Kind.QUALITY, thing)).split())
        if mentioned and not (text and "orange" in said):
            return max(fit or 0, lexicon.SYNONYM)
        if kind is Kind.SHAPE and (lexicon.agreement("shape", word, thing.name or "") or 0) > 0.5:
            return max(fit or 0, 0.6)
        return fit if text else _UNSTATED

    def _level(self, size: str) -> int:
        level = lexicon.size_level(size)
        return (
            lexicon.size_level(self._words.nearest("size", size)) or 0 if level is None else level
        )


def _text(kind: Kind, thing: SceneObject) -> str:
    if kind is Kind.QUALITY:
        return " ".join(filter(None, [thing.size, thing.shape, thing.color, thing.name]))
    return getattr(thing, kind.value) or ""
