"""From a confirmed object to a lesson in the store."""

from collections.abc import Sequence

import cv2

from mmec.errors import InputError
from mmec.geometry import Box, Image
from mmec.memory.looks import crop_file
from mmec.memory.memory import Memory
from mmec.memory.names import checked_key
from mmec.reference.inventory import Vision

_UNDO_S = 600.0  # "Forget that" does not reach further back.
_SAME_LEVELS = 10


def teach(
    memory: Memory,
    vision: Vision,
    name: str,
    image: Image,
    boxes: Sequence[Box],
    more: Sequence[Image] = (),
) -> None:
    """The first box holds the object, and the others hold what does not have this name.

    Those of the `more` images that show the same in that box give further views.
    """
    checked_key(name)
    if not boxes[0].area:
        raise InputError("The object's roi is empty.")
    taught, *refused = vision.outline(image, boxes)
    cut = taught.box.cut
    same = [
        each
        for each in more
        if each.shape == image.shape and cv2.absdiff(cut(each), cut(image)).mean() < _SAME_LEVELS
    ]
    crops = [crop_file(each, taught) for each in (*same, image)]
    memory.teach(name, crops, [crop_file(image, each) for each in refused])


def forget(memory: Memory, name: str | None) -> str:
    """Erase a name or, with None, the last lesson. Returns the name; empty if there was none."""
    if name is None:
        return memory.undo(_UNDO_S) or ""
    return name if memory.forget(name) else ""
