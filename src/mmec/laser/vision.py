"""What the laser reads from pictures: its dot, the target after a turn, shake and darkness."""

import math

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image, Point
from mmec.laser.kinematics import View

_DOT_CONTRAST = 12.0  # Grey levels above its surroundings, after smoothing.
_DOT_RAD = math.radians(0.2)
_PATCH_RAD = math.radians(7.0)
_SEARCH_RAD = math.radians(5.0)
_SURROUNDINGS_RAD = math.radians(12.0)
_DOT_CELLS = 9
_THUMBNAIL = (160, 120)


def find_dot(dark: Image, lit: Image, window: Box, focal_px: float) -> Point | None:
    """The one small spot in `window` that has changed, of any colour; None if there is doubt."""
    height, width = lit.shape[:2]
    window = Box(*window.intersection(Box(0, 0, width, height)).rounded())
    if dark.shape != lit.shape or not window.area:
        return None
    change = cv2.absdiff(window.cut(lit), window.cut(dark)).max(axis=2).astype(np.float32)
    sigma = max(focal_px * _DOT_RAD, 1.0)
    spots = cv2.GaussianBlur(change, (0, 0), sigma) - cv2.GaussianBlur(change, (0, 0), 3 * sigma)
    _, peak, _, (x, y) = cv2.minMaxLoc(spots)
    rows, columns = np.indices(spots.shape)
    near = np.hypot(columns - x, rows - y) < 5 * sigma
    if peak < _DOT_CONTRAST or spots[~near].max(initial=0.0) > 0.6 * peak:
        return None
    weights = np.maximum(spots - peak / 2, 0) * near
    return (
        window.x1 + float(np.average(columns, weights=weights)),
        window.y1 + float(np.average(rows, weights=weights)),
    )


def find_again(target: Array, before: Image, was: View, after: Image, now: View) -> Array:
    """The direction in which `after` shows what `before` showed at `target`.

    The two differ by whatever the head did that its pose does not tell. Where the surroundings
    cannot be matched, the answer is `target`.
    """
    pixel = was.pixel(target)
    if pixel is None or not was.shows(target):
        return target
    reach = round(was.camera.fx * _SEARCH_RAD)
    picture = Box(0, 0, was.camera.width, was.camera.height)
    patch = Box(*pixel, *pixel).grown(was.camera.fx * _PATCH_RAD).intersection(picture)
    x1, y1, x2, y2 = patch.rounded()
    to_window = np.array([[1, 0, reach - x1], [0, 1, reach - y1], [0, 0, 1]])
    size = x2 - x1 + 2 * reach, y2 - y1 + 2 * reach
    window = _grey(cv2.warpPerspective(after, to_window @ now.homography_to(was), size))
    template = _grey(patch.cut(before))
    if template.std() < 2:
        return target
    scores = cv2.matchTemplate(window, template, cv2.TM_CCOEFF_NORMED)
    # Along a plain edge every shift fits as well as any other, so prefer the smallest.
    rows, columns = np.indices(scores.shape) - reach
    _, best, _, (x, y) = cv2.minMaxLoc(scores - 0.02 * np.hypot(rows, columns) / reach)
    if best < 0.6:
        return target
    return was.direction((pixel[0] + x - reach, pixel[1] + y - reach))


def shift_px(before: Image, after: Image) -> float:
    """How far the whole picture has moved; zero where that cannot be told."""
    (x, y), response = cv2.phaseCorrelate(
        _thumbnail(before), _thumbnail(after), cv2.createHanningWindow(_THUMBNAIL, cv2.CV_32F)
    )
    height, width = after.shape[:2]
    shift = math.hypot(x * width / _THUMBNAIL[0], y * height / _THUMBNAIL[1])
    return shift if response > 0.3 else 0.0


def surroundings(image: Image, view: View, beam: Array) -> Array | None:
    """A coarse picture of the 12° round the beam, in cells of 0.75°."""
    pixel = view.pixel(beam)
    if pixel is None:
        return None
    window = Box(*pixel, *pixel).grown(view.camera.fx * math.tan(_SURROUNDINGS_RAD))
    return cv2.resize(window.cut(image), (32, 32), interpolation=cv2.INTER_AREA)


def is_unchanged(before: Array | None, after: Array | None) -> bool:
    """Whether two `surroundings` differ by no more than the dot."""
    if before is None or after is None:
        return False
    return np.count_nonzero(cv2.absdiff(before, after).max(axis=2) > 10) <= _DOT_CELLS


def is_blind(image: Image) -> bool:
    """Whether the picture is too dark, too bright or too blank to show a person."""
    low, high = np.percentile(_thumbnail(image), (1, 99))
    return bool(high - low < 20)


def _grey(image: Image) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def _thumbnail(image: Image) -> Array:
    return cv2.resize(_grey(image), _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
