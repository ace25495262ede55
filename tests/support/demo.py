"""The bundled demo bag, and its ground truth."""

import json
from functools import cache
from itertools import islice

from mmec.geometry import Box
from mmec.media.settings import DEMO_FOLDER
from mmec.media.sources import frames

BAG = DEMO_FOLDER / "bag"
CASE = json.loads((DEMO_FOLDER / "cases.jsonl").read_text().splitlines()[0])
TOY = Box(*CASE["target_box"])


@cache
def pointing_frame():
    """The frame in which the person points at `TOY`."""
    return next(islice(frames(BAG), CASE["key_frame"], None))


@cache
def resting_frame():
    return next(frames(BAG))
