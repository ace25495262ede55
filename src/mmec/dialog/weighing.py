"""What the conversation says about each object: refusals, earlier choices and directions."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from mmec.geometry import Array
from mmec.regions.region import SAME_OBJECT_IOU, Region

_INSIDE = 0.8
_WHOLE, _SURELY_WHOLE = 0.5, 0.7
_SMALL_BESIDE = 12  # A whole object that covers less than this part of another may lie on it.
_DOUBT = 0.2
_CLEARLY = 0.1  # The robot's choice is still offered if no other object gets this share of it.
_HEADINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def goes_with(region: Region, refused: Region) -> bool:
    """Whether `region` is the refused object again, or a part of it."""
    if region.id == refused.id or region.box.iou(refused.box) > SAME_OBJECT_IOU:
        return True
    return lies_in(region, refused) and region.objectness < _SURELY_WHOLE


def lies_in(region: Region, other: Region) -> bool:
    """As a part does, or one of a stack. A small whole object on a large one does not."""
    rests_on = region.objectness >= _WHOLE and region.area * _SMALL_BESIDE < other.area
    return region.share_in(other) >= _INSIDE and not rests_on


def weighed(
    regions: Sequence[Region],
    scores: Sequence[float],
    refused: Sequence[Region],
    chosen: Sequence[Region],
    guessed: Sequence[Region],
) -> list[float]:
    """`scores` after what has been said. All regions lie in one frame.

    The person has seen the robot's choice, and corrects it: it is out, unless the gesture leaves
    nothing else. mmec's own guess is only doubted, since the robot may not have followed it.
    """

    def among(others: Sequence[Region]) -> Array:
        return np.array([any(goes_with(each, other) for other in others) for each in regions], bool)

    left, as_chosen = np.array(scores, float), among(chosen)
    clear = left[~as_chosen].max(initial=0) < _CLEARLY * left[as_chosen].max(initial=0)
    left *= ~among(refused)
    itself = [any(each.box.iou(other.box) > 0.5 for other in chosen) for each in regions]
    left *= ~as_chosen | (clear & np.array(itself, bool))
    return [float(each) for each in left * np.where(among(guessed), _DOUBT, 1)]


def steered(
    regions: Sequence[Region], shown: Region, toward: str, earlier: Mapping[int, float]
) -> list[float]:
    """How well each region fits "a bit to the left" or "the bigger one", from `shown`.

    `earlier` holds the scores that objects had before, by their ids.
    """
    best = max((score for key, score in earlier.items() if key != shown.id), default=0) or 1
    scores = [
        _fit(each, shown, toward) * each.objectness * (0.5 + earlier.get(each.id, 0) / best) ** 0.5
        for each in regions
    ]
    return [score / (sum(scores) or 1) for score in scores]


def _fit(region: Region, shown: Region, toward: str) -> float:
    """Near things come first, and of those the ones that lie straight that way."""
    if goes_with(region, shown):
        return 0.0
    size = math.sqrt(shown.box.area) or 1
    offset = np.subtract(region.box.center, shown.box.center) / size
    nearness = 1 / (1 + float(offset @ offset))
    if toward in ("bigger", "smaller"):
        larger = math.log(_size(region, shown) / _size(shown, region))
        return nearness * float(np.clip(larger * (4 if toward == "bigger" else -4), 0, 1))
    if toward in _HEADINGS:
        along = float(offset @ _HEADINGS[toward])
    else:
        if region.point is not None and shown.point is not None:
            sideways, _, further = region.point - shown.point
            offset = np.array([sideways, further])
        else:  # What stands further away has its foot higher in the picture.
            offset[1] = (shown.box.y2 - region.box.y2) / size
        along = float(offset[1]) * (1 if toward == "behind" else -1)
    return nearness * max(along / (float(np.linalg.norm(offset)) or 1), 0) ** 2


def _size(region: Region, other: Region) -> float:
    """Its side, in metres where both have depth."""
    side = math.sqrt(max(region.area, 1))
    return side if region.point is None or other.point is None else side * float(region.point[2])
