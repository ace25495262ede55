"""Pictures in which little but a face shows, made from a COCO folder's faces and rooms."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from mmec.geometry import Box, Image, Point

SIZE = (640, 480)
_EYES = (0.5, 0.39)  # Of the cascade's square.
_LEAST_FACE_PX = 30
_LEAN_DEG = 15.0


class Showing(NamedTuple):
    """`part` is in sides of the face's square; `side_px` is the range of that side."""

    part: Box
    side_px: tuple[int, int]


SHOWINGS = {
    "a face that fills the view": Showing(Box(-1, -1, 2, 2), (380, 700)),
    "eyes and forehead that fill the view": Showing(Box(-1, -1, 2, 0.55), (380, 700)),
    "eyes and forehead over an edge": Showing(Box(-0.08, -0.35, 1.08, 0.55), (50, 300)),
    "a head alone": Showing(Box(-0.08, -0.35, 1.08, 1.1), (40, 300)),
}


def faces_in(photo: Image, people: Sequence[Box]) -> list[Box]:
    """What OpenCV's Haar cascade finds inside `people`. The product does not use it."""
    cascade = cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_frontalface_alt2.xml")  # type: ignore[attr-defined]
    found = cascade.detectMultiScale(photo, 1.15, 4, minSize=(_LEAST_FACE_PX,) * 2)
    faces = (Box(x, y, x + width, y + height) for x, y, width, height in np.array(found).tolist())
    return sorted(face for face in faces if any(box.contains(face.center) for box in people))


def staged_faces(
    photo: Image, face: Box, rooms: Sequence[Path], random: np.random.Generator
) -> Iterator[tuple[str, Image, Point]]:
    """Each of `SHOWINGS` in one of `rooms`, with the point between the eyes."""
    for name, (part, sides_px) in SHOWINGS.items():
        room = cv2.resize(cv2.imread(str(rooms[random.integers(len(rooms))])), SIZE)
        side = float(np.exp(random.uniform(*np.log(sides_px))))
        eyes = random.uniform((220, 180), (420, 300))
        corner = eyes - np.multiply(_EYES, side)
        scale = side / face.width
        between = face.x1 + _EYES[0] * face.width, face.y1 + _EYES[1] * face.height
        placing = cv2.getRotationMatrix2D(between, random.uniform(-_LEAN_DEG, _LEAN_DEG), scale)
        placing = placing + np.column_stack([np.zeros((2, 2)), eyes - between])
        pasted = cv2.warpAffine(
            photo, placing, SIZE, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        y, x = (np.indices(SIZE[::-1]) - corner[::-1, None, None]) / side
        shown = (x > part.x1) & (x < part.x2) & (y > part.y1) & (y < part.y2)
        if random.random() < 0.5 and part.width < 2:  # Cut round the head, or with its background.
            shown &= np.hypot((x - 0.5) / 0.58, (y - 0.375) / 0.725) < 1
        yield name, np.where(shown[..., None], pasted, room), (float(eyes[0]), float(eyes[1]))
