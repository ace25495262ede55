"""The scene's objects and the pointing ray, as the console's page draws them: upright."""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from mmec import msg
from mmec.errors import InputError
from mmec.geometry import Box, Point
from mmec.media.encodings import decode_picture
from mmec.media.mount import Mount
from mmec.nodes.common.convert import roi_box, seconds

Json = dict[str, Any]
_SMOOTHING_PX = 1.0


def objects_json(
    scene: msg.Objects | None, refused: Collection[int], marked: Collection[int], mount: Mount
) -> list[Json]:
    """By id, so that a row of the page's list stays where it is while the scores change."""
    return [
        {
            "id": str(each.id),
            "description": each.description or "an object",
            "box": mount.view_box(roi_box(each.roi)),
            "outline": [
                mount.view_pixel(p) for p in _outline(roi_box(each.roi), bytes(each.mask.data))
            ],
            "score": round(each.score, 2),
            "refused": each.id in refused,
            "marked": each.id in marked,
        }
        for each in sorted(scene.objects if scene else [], key=lambda each: each.id)
    ]


def ray_json(pointing: msg.Pointing | None, mount: Mount) -> Json | None:
    if not (pointing and pointing.hold_id and pointing.gesture):
        return None
    gesture = pointing.gesture[0]
    return {
        "tip": mount.view_pixel(gesture.tip.tolist()),
        "heading": float(np.arctan2(gesture.ray[1], gesture.ray[0])) + mount.turns * np.pi / 2,
        "spread": gesture.spread,
    }


def fits_view(stamp: Any, laser: msg.LaserState | None) -> bool:
    """False for boxes from before the head, and the camera on it, turned away."""
    if not laser or laser.watching:
        return True
    return bool(laser.still and seconds(stamp) >= seconds(laser.still_since))


@lru_cache(256)
def _outline(box: Box, png: bytes) -> list[Point]:
    """The corners of the mask's largest piece; those of the box if there is no mask."""
    with suppress(InputError):
        mask = decode_picture(png, cv2.IMREAD_GRAYSCALE)
        if pieces := cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            corners = cv2.approxPolyDP(max(pieces, key=cv2.contourArea), _SMOOTHING_PX, True)
            outline: list[Point] = (corners[:, 0] + box.rounded()[:2]).tolist()
            return outline
    x1, y1, x2, y2 = box.rounded()
    return [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]
