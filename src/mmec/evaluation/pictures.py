"""The picture of a miss."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mmec.drawing import draw, outline
from mmec.evaluation.key_frames import Snapshot
from mmec.geometry import Box
from mmec.media.encodings import encode_jpeg
from mmec.pointing.gesture import Gesture

TARGET = (255, 0, 255)


def miss_picture(
    snapshot: Snapshot, gesture: Gesture | None, guesses: Sequence[Box], target: Box | None
) -> bytes:
    """A JPEG with the fan, the candidates in asking order, and the target."""

    def shrunk(box: Box) -> Box:
        return Box(*np.clip(np.multiply(box, snapshot.scale), -1e4, 1e4).tolist())

    gesture = gesture and replace(gesture, tip=gesture.tip * snapshot.scale)
    canvas = draw(snapshot.image, gesture, [shrunk(box) for box in guesses], chosen=0)
    if target:
        outline(canvas, shrunk(target).grown(2), TARGET)
    return encode_jpeg(canvas, quality=75)
