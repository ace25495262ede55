"""Faces under the dot, however little of them shows. DETR misses many that have no body.

MediaPipe's two BlazeFace networks propose. Alone they take a tenth of all objects for a face
before they find every pair of eyes over a table's edge, so SigLIP gives a second opinion.
"""

import hashlib
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.people.settings import PeopleSettings
from mmec.pointing.detector import Detection, Detector
from mmec.pointing.window import Pyramid, Window
from mmec.regions.siglip import RegionEncoder, TextEncoder
from mmec.runtime.cache import cached
from mmec.runtime.mediapipe import load_network
from mmec.runtime.settings import RuntimeSettings

LEAST_EVIDENCE = 0.3
"""`python -m mmec.benchmarks.laser_people thresholds` compares other values."""
_PROPOSAL_WEIGHT = 2.0  # BlazeFace's logit counts for about as much as SigLIP's wider one.
_LEAST_SCORE = 0.2
_PROPOSALS = 2
_LEAST_SIZE = 0.025  # Of the picture. Enlarged from less, any speck looks like a blurred face.
# Sides of the windows round the dot, as shares of the picture's. A face may overfill the picture.
_NEAR_SIDES = (0.17, 0.31, 0.56, 1.0, 1.8)
_FAR_SIDES = (0.31, 0.78, 2.0, 4.0)
_CROP = 0.65  # From a face's centre to the edge of its box, in its sizes.
_TOY_LEAD = 1.5  # By this a toy must fit better than a person, for its face not to count.
_WORDINGS = ("a photo of {}.", "a blurry photo of {}.")
_FACES = (
    *("a human face", "a person's eyes and forehead", "a person peeking over something"),
    *("a man's head", "a woman's face", "a child's face", "a baby's face"),
    *("a person wearing glasses", "a human eye"),
)
_TOYS = (
    *("a toy", "a doll", "a stuffed animal", "a cartoon character", "a plastic figure"),
    "a drawing",
)
_THINGS = (
    *("an object", "food", "furniture", "a room", "a logo", "a pattern", "a plant", "a dish"),
    *("a cup", "fruit", "a tool", "a machine", "a bag", "fabric", "a wall", "a package"),
    *("an animal", "a cat", "a dog"),
)


class FaceDetector:
    def __init__(self, settings: PeopleSettings, runtime: RuntimeSettings) -> None:
        near = load_network("face_detection_short_range", "", 1)
        far = load_network("face_detection_full_range_sparse", "", 1)
        self._proposers = [
            (Detector(near, 128, [(16, 2), (8, 6)], signed=True), _NEAR_SIDES),
            (Detector(far, 192, [(48, 1)], signed=True), _FAR_SIDES),
        ]
        self._phrases = _phrases(settings.face_model, runtime)
        self._encoder = RegionEncoder(runtime, settings.face_model)
        # The first two runs are slow.
        blank, spot = np.zeros((64, 64, 3), np.uint8), Box(0, 0, 64, 64)
        self._encoder.encode(blank, [spot, spot])
        self.detect(blank, spot)

    def detect(self, image: Image, spot: Box) -> list[Box]:
        """A face that `spot` touches, if there is one."""
        faces = (box for evidence, box in self.scored(image, spot) if evidence >= LEAST_EVIDENCE)
        return [face] if (face := next(faces, None)) else []

    def scored(self, image: Image, spot: Box) -> Iterator[tuple[float, Box]]:
        """The likeliest proposals, each with its evidence."""
        for found in self._proposals(image, spot)[:_PROPOSALS]:
            box = _box(found, _CROP)
            logits = self._phrases @ self._encoder.encode(image, [box])[0]
            faces, others = logits[: len(_FACES)], logits[len(_FACES) :]
            toys = others[: len(_TOYS)]
            look = min(faces.mean() - others.mean(), _best(faces) - _best(toys) + _TOY_LEAD)
            logit = math.log(found.score / max(1 - found.score, 1e-6))
            yield float(look) + _PROPOSAL_WEIGHT * logit, box

    def _proposals(self, image: Image, spot: Box) -> list[Detection]:
        picture, center = Pyramid(image), np.array(spot.center)
        whole = Box(0, 0, *picture.size)
        proposals = [
            found
            for detector, sides in self._proposers
            for side in sides
            for found in detector.detect(
                picture, Window.upright(center, side * picture.whole.size), _LEAST_SCORE
            )
            if found.size >= _LEAST_SIZE * picture.whole.size
            and _box(found, 0.5).intersection(spot).intersection(whole).area
        ]
        distinct: list[Detection] = []
        for found in sorted(proposals, key=lambda found: -found.score):
            if all(_box(found, 0.5).iou(_box(kept, 0.5)) < 0.4 for kept in distinct):
                distinct.append(found)
        return distinct


def _box(found: Detection, reach: float) -> Box:
    x, y = found.center.tolist()
    return Box(x, y, x, y).grown(reach * found.size)


def _best(logits: Array) -> float:
    """A soft maximum."""
    return 2 * float(np.logaddexp.reduce(logits.ravel() / 2))


def _phrases(source: str, runtime: RuntimeSettings) -> Array:
    """Their vectors, scaled to give logits. They are cached, so the text tower is loaded once."""
    phrases = [[each.format(name) for each in _WORDINGS] for name in (*_FACES, *_TOYS, *_THINGS)]

    def compute(folder: Path) -> None:
        encode = TextEncoder(runtime, source).encode
        np.save(folder / "phrases.npy", [[100 * encode(text) for text in row] for row in phrases])

    digest = hashlib.sha256(repr((source, phrases)).encode()).hexdigest()[:16]
    vectors: Array = np.load(cached(f"faces/{digest}", compute) / "phrases.npy")
    return vectors
