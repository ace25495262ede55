"""OWL-ViT: boxes round things of any kind, and round people."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image, sigmoid
from mmec.regions.detectors import Detection
from mmec.runtime.networks import Recipe, load
from mmec.runtime.settings import RuntimeSettings

SIDE_PX = 768
"""As it was trained. At 512 it takes a third of the time, and misses many small things."""
# Its own scores are low: a plain object gets 0.2. These put them on the scale of other detectors.
_EVEN_LOGIT, _SHARPNESS = -2.6, 1.5
_LEAST_SCORE, _MOST = 0.03, 120
_WORN = ("shoe", "slipper", "sock", "glove", "hat", "helmet", "eyeglasses", "watch")
_NAMES = Path(__file__).with_name("everyday.txt")


@cache
def names() -> dict[str, str]:
    """Each name that the network is asked for, with its kind: thing, furniture, person or other."""
    kinds: dict[str, str] = {}
    kind = ""
    for line in _NAMES.read_text().splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            kinds |= dict.fromkeys(line.split(", "), kind)
    return kinds


def recipe(source: str) -> Recipe:
    return Recipe("mmec.regions.owl_torch:owl", source, files=(str(_NAMES),))


class Owl:
    """A `Detector`."""

    def __init__(self, source: str, runtime: RuntimeSettings) -> None:
        self._network = load(recipe(source), runtime)

    def __call__(self, image: Image, survey: bool = False) -> list[Detection]:
        method = cv2.INTER_AREA if min(image.shape[:2]) > SIDE_PX else cv2.INTER_LINEAR
        square = cv2.resize(image, (SIDE_PX, SIDE_PX), interpolation=method)
        logits, corners = self._network(square[None])
        return detections(logits[0], corners[0].clip(0, 1) * np.tile(image.shape[1::-1], 2), survey)


def detections(logits: Array, boxes: Array, with_furniture: bool) -> list[Detection]:
    """The likeliest first. A ray crosses furniture on its way to a thing, so a look along one
    leaves furniture out."""
    words, kinds = np.array(list(names().items())).T
    chances = sigmoid(_SHARPNESS * (logits - _EVEN_LOGIT))
    things = chances * np.isin(kinds, ["thing", "furniture"][: 1 + with_furniture])
    scores, people = things.max(axis=1), chances[:, kinds == "person"].max(axis=1)
    best = np.maximum(scores, people)
    return [
        Detection(
            Box(*boxes[i].tolist()),
            float(scores[i]),
            guess=str(words[things[i].argmax()]),
            person=float(people[i]),
            worn=words[things[i].argmax()] in _WORN,
            logits=logits[i].copy(),
        )
        for i in np.argsort(-best)[:_MOST]
        if best[i] > _LEAST_SCORE
    ]
