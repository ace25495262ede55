"""A free spot in a relation to objects: "next to the phone", "on the table", "in the bowl"."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmec.geometry import Array, unit
from mmec.media.stream import Frame
from mmec.space.cuboid import Cuboid, cuboid
from mmec.space.support import find_support
from mmec.space.surfaces import Outline, Spot, Surfaces, covered

_TURNS_RAD = {"back": 0.0, "left": np.pi / 2, "front": np.pi, "right": -np.pi / 2}
_IN_PICTURE = {"back": (0, -1), "left": (-1, 0), "front": (0, 1), "right": (1, 0)}
_LEAST_COSINE = 0.6
_LEAST_ROOM_M, _ROOM_M, _MUCH_ROOM_M = 0.03, 0.07, 0.15  # Round a spot. A cup needs 0.05.
_FURTHEST_M = 0.45  # From an object, for a spot beside it.
_SURFACE_M = 0.45  # Anything shorter has one place on it: the middle.
_ABOVE_M = 0.1
_TABLE_M = 0.25  # The least that a table stands above the floor.
_CELLS = 96


def spot_by(
    frame: Frame,
    relation: str,
    anchors: Sequence[Outline],
    others: Sequence[Outline] = (),
    speaker: Array | None = None,
    mirrored: bool = False,
) -> Spot | None:
    """None where the camera sees no room. `others` are the remaining objects in view.

    `relation` is on, above, below, between, near, left, right, front or back. Sides are as seen
    from the point `speaker` or else from the camera; `mirrored`, as by someone who faces that.
    """
    solids = [solid for each in anchors if (solid := cuboid(frame, each.box, each.mask))]
    first = anchors[0]
    # The table under an object is one of the scene's objects too, but takes no room.
    others = [each for each in others if not _carries(each, first)]
    if len(solids) < len(anchors) or not find_support(frame):
        return _in_picture(frame, relation, anchors, others, mirrored)
    surfaces = Surfaces(frame, others if relation == "on" else [*others, *anchors])
    centers = np.array([surfaces.axes @ each.center for each in solids])
    solid, center = solids[0], centers[0]
    if relation == "on" and solid.size[0] >= _SURFACE_M:
        on_it = covered(first, surfaces.pixels)
        if levels := surfaces.levels(on_it & ~surfaces.taken):
            return _freest(surfaces, levels[0], on_it)
    if relation in ("on", "above"):
        rise = solid.size[2] / 2 + _ABOVE_M * (relation == "above")
        return surfaces.spot(center + np.array([0, 0, rise]))
    gaps = np.min([_gaps(surfaces, each) for each in solids], axis=0)
    base = center[2] - solid.size[2] / 2
    if relation == "below":
        under = (gaps == 0) & (surfaces.points[:, 2] < center[2] + solid.size[2] / 2 - _TABLE_M)
        levels = surfaces.levels(under)
        return _freest(surfaces, levels[0], under, roofed=True) if levels else None
    if not (levels := surfaces.levels(gaps < _FURTHEST_M)):
        return None
    bare, room_m = surfaces.room(min(levels, key=lambda height: abs(height - base)), roofed=True)
    offsets, gaps = surfaces.points[bare, :2] - centers[:, :2].mean(axis=0), gaps[bare]
    ranges = np.linalg.norm(offsets, axis=1) + 1e-9
    fits, costs = gaps < _FURTHEST_M, gaps + 0.3 * ranges
    if relation == "between" and len(solids) > 1:
        fits, costs = ranges < np.linalg.norm(centers[0] - centers[1]) / 2, ranges
    elif relation in _TURNS_RAD:
        x, y = unit(center[:2] - (0 if speaker is None else (surfaces.axes @ speaker)[:2]))
        angle = np.arctan2(y, x) + _TURNS_RAD[relation] + np.pi * mirrored
        cosines = offsets @ (np.cos(angle), np.sin(angle)) / ranges
        fits, costs = fits & (cosines > _LEAST_COSINE), costs + 0.4 * (1 - cosines)
    room_m = np.minimum(room_m, gaps)
    if not (fits := fits & (room_m >= _LEAST_ROOM_M)).any():
        return None
    costs = costs + 6 * np.maximum(_ROOM_M - room_m, 0)
    return surfaces.spot(surfaces.points[bare[fits][costs[fits].argmin()]])


def spot_on(frame: Frame, raised: bool, others: Sequence[Outline] = ()) -> Spot | None:
    """The freest spot on the floor, which is the lowest level, or on the largest `raised` one."""
    if not find_support(frame):
        return None
    surfaces = Surfaces(frame, others)
    lowest = np.percentile(surfaces.points[:, 2], 1)
    for height in surfaces.levels(~surfaces.taken):
        if (height > lowest + _TABLE_M) == raised:
            return _freest(surfaces, height, surfaces.level)
    return None


def _carries(other: Outline, anchor: Outline) -> bool:
    shared = other.box.intersection(anchor.box).area
    return other.box.area >= 0.8 * anchor.box.area and (
        other.box.iou(anchor.box) > 0.7 or (shared > 0 and other.box.area > 12 * anchor.box.area)
    )


def _gaps(surfaces: Surfaces, solid: Cuboid) -> Array:
    """From each point to the object, seen from above."""
    own = (surfaces.points @ surfaces.axes - solid.center) @ solid.axes[:, :2]
    return np.asarray(np.linalg.norm(np.maximum(np.abs(own) - solid.size[:2] / 2, 0), axis=1))


def _freest(surfaces: Surfaces, height: float, among: Array, roofed: bool = False) -> Spot | None:
    """Of the spots with much room, the nearest to the robot."""
    bare, room_m = surfaces.room(height, roofed)
    fits = among[bare] & (room_m >= _LEAST_ROOM_M)
    if not fits.any():
        return None
    points = surfaces.points[bare[fits]]
    merits = np.minimum(room_m[fits], _MUCH_ROOM_M) - 0.02 * np.linalg.norm(points, axis=1)
    return surfaces.spot(points[merits.argmax()])


def _in_picture(
    frame: Frame,
    relation: str,
    anchors: Sequence[Outline],
    others: Sequence[Outline],
    mirrored: bool,
) -> Spot | None:
    """Without depth: a pixel that no known object covers, at the foot of the anchors."""
    box, cell_px = anchors[0].box, max(frame.size) / _CELLS
    shape = np.ceil(np.divide(frame.size[::-1], cell_px)).astype(int)
    pixels = (np.indices(shape).reshape(2, -1).T[:, ::-1] + 0.5) * cell_px
    free = covered(anchors[0], pixels) if relation == "on" else np.ones(len(pixels), bool)
    for each in others if relation == "on" else [*others, *anchors]:
        free &= ~covered(each, pixels)
    grid = np.pad(free.reshape(shape), 1).view(np.uint8)
    room = cv2.distanceTransform(grid, cv2.DIST_L2, 3)[1:-1, 1:-1].ravel() * cell_px
    if relation == "on":
        x, y = pixels[room.argmax()].tolist() if free.any() else box.center
        return Spot((x, y))
    side = max(min(box.width, box.height), 2 * cell_px)
    feet = np.array([(each.box.center[0], each.box.y2 - side / 4) for each in anchors])
    reach = np.array([box.width / 2 + 0.75 * side, 0.75 * side])
    wanted = {
        "between": [feet.mean(axis=0)],
        "above": [(box.center[0], box.y1 - side / 2)],
        "below": [(box.center[0], box.y2 + side / 2)],
        "near": [feet[0] + reach * way for way in ((-1, 0), (1, 0), (0, 1))],
    }.get(relation) or [feet[0] + reach * _IN_PICTURE[relation] * (-1 if mirrored else 1)]
    if relation in ("back", "front") and (relation == "back") != mirrored:
        wanted = [(box.center[0], box.y1 - side / 4)]  # Anything nearer is hidden.
    misses = np.linalg.norm(pixels[:, None] - np.array(wanted), axis=2).min(axis=1)
    if not (fits := free & (misses < 1.5 * side)).any():
        return None
    x, y = pixels[fits][(misses + 2 * np.maximum(side / 4 - room, 0))[fits].argmin()].tolist()
    return Spot((x, y))
