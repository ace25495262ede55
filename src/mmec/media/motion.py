"""How the camera moved between two views, from tf where both have it, and from the pictures."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from mmec.geometry import Array, transformed
from mmec.media.view import View, differing

_STILL_SHARE = 0.25  # Of the edges in view: fewer than this change while the camera rests.
_EDGE_LEVELS, _NEW_LEVELS = 10, 16
_LEAST_PAIRS = 12
_NEIGHBOURS = 10
_FAR_M = 2.0  # For a point without depth. A turn moves it alike at any distance.


class Motion:
    """Points are arrays of shape (n, 2), in each frame's own pixels.

    `moving` holds points of `before` that enclose something which moves by itself.
    """

    def __init__(self, before: View, after: View, moving: Array | None = None) -> None:
        self._before, self._after, self._moving = before, after, moving
        self._resized = np.divide(after.frame.size, before.frame.size)

    @cached_property
    def still(self) -> bool:
        """Whether most edges are where they were."""
        changes = differing(self._before.thumbnail, self._after.thumbnail)
        if not changes.any():
            return True
        grey = cv2.cvtColor(self._before.thumbnail, cv2.COLOR_BGR2GRAY)
        edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2))) > _EDGE_LEVELS
        edges &= self._background(grey) > 0
        return bool(changes[edges].sum() <= _STILL_SHARE * edges.sum() and changes.mean() < 0.5)

    @cached_property
    def homography(self) -> Array | None:
        """What most of the picture did; None if the two views have too little in common."""
        if self.still:
            return np.diag([*self._resized, 1.0])
        return self._pairs[2]

    def carry(self, points: Array) -> Array | None:
        """Where the points are now, as far as the whole picture tells."""
        if self.homography is None:
            return None
        carried = np.column_stack([points, np.ones(len(points))]) @ self.homography.T
        behind = carried[:, 2:] * np.linalg.det(self.homography) <= 0
        return np.where(behind, np.inf, carried[:, :2] / carried[:, 2:])

    def changes(self, cells: int) -> Array:
        """Where the later view shows something new, on a square grid that is stretched over it."""
        if self.homography is None:
            return np.ones((cells, cells), bool)
        before, after = (
            cv2.resize(view.thumbnail, (cells, cells), interpolation=cv2.INTER_AREA)
            for view in (self._before, self._after)
        )
        to_pixels = np.diag([*np.divide(self._before.frame.size, cells), 1])
        to_cells = np.diag([*np.divide(cells, self._after.frame.size), 1])
        warp, size = to_cells @ self.homography @ to_pixels, (cells, cells)
        known = cv2.warpPerspective(np.ones(size, np.uint8), warp, size, flags=cv2.INTER_NEAREST)
        before = cv2.warpPerspective(before, warp, size, borderMode=cv2.BORDER_REPLICATE)
        changed: Array = differing(before, after, _NEW_LEVELS) | (known == 0)
        return changed

    def guesses(self, points: Array) -> Iterator[Array]:
        """Where one object's points may be now, the likeliest first. The first is its centre.

        Near things shift more than far ones when the robot drives, so the picture's motion as a
        whole is only one guess.
        """
        before, after = self._before.frame, self._after.frame
        tree = before.pose_frame == after.pose_frame and not self.still
        if tree and before.pose is not None and after.pose is not None:
            yield from self._in_space(points, np.linalg.inv(after.pose) @ before.pose)
        if not self.still and before.locate(tuple(points[0])) is not None:
            yield from self._in_space(points, self._rigid)
        if (carried := self.carry(points)) is not None:
            yield carried
        if not self.still:
            yield from self._like_neighbours(points)

    def _in_space(self, points: Array, transform: Array | None) -> Iterator[Array]:
        before, after = self._before.frame, self._after.frame
        if transform is None or not (before.intrinsics and after.intrinsics):
            return
        centre = before.locate(tuple(points[0]))
        depth_m = _FAR_M if centre is None else centre[2]
        moved = transformed(transform, before.intrinsics.rays(points) * depth_m)
        ahead = (moved[:, 2] > 0.2 * np.linalg.norm(moved, axis=1)).all()
        yield after.intrinsics.pixels(moved) if ahead else np.full_like(points, np.inf)

    def _like_neighbours(self, points: Array) -> Iterator[Array]:
        before, after, _ = self._pairs
        nearest = np.argsort(np.linalg.norm(before - points[0], axis=1))[:_NEIGHBOURS]
        if len(nearest) == _NEIGHBOURS:
            similarity, agreeing = cv2.estimateAffinePartial2D(
                before[nearest], after[nearest], ransacReprojThreshold=self._tolerance_px
            )
            if similarity is not None and agreeing.sum() >= _NEIGHBOURS / 2:
                yield points @ similarity[:, :2].T + similarity[:, 2]

    @cached_property
    def _rigid(self) -> Array | None:
        """From the earlier optical frame to the later, by the corners that have depth."""
        frame, camera = self._before.frame, self._after.frame.intrinsics
        if frame.depth is None or not (frame.intrinsics and camera):
            return None
        before, after, _ = self._pairs
        cells = (before / frame.size).clip(0, 0.999)[:, ::-1] * frame.depth.shape
        depths = frame.depth[tuple(cells.astype(int).T)]
        if (known := depths > 0).sum() < _LEAST_PAIRS:
            return None
        points = frame.intrinsics.rays(before[known]) * depths[known, None]
        found, turn, shift, agreeing = cv2.solvePnPRansac(
            points,
            camera.rays(after[known])[:, :2].copy(),
            np.eye(3),
            np.zeros(4),
            reprojectionError=self._tolerance_px / camera.fx,
            flags=cv2.SOLVEPNP_EPNP,
        )
        if not found or len(agreeing) < _LEAST_PAIRS:
            return None
        return np.block([[cv2.Rodrigues(turn)[0], shift], [np.array([0, 0, 0, 1])]])

    @cached_property
    def _pairs(self) -> tuple[Array, Array, Array | None]:
        """The same corners in both views, and their homography. Flow is quick but short-sighted."""
        for find, least_share in (self._by_flow, 0.5), (self._by_landmarks, 0.2):
            before, after = find()
            if len(before) >= _LEAST_PAIRS:
                homography, agreeing = cv2.findHomography(
                    before, after, cv2.RANSAC, self._tolerance_px, maxIters=500
                )
                enough = max(_LEAST_PAIRS, least_share * len(before))
                if homography is not None and agreeing.sum() >= enough:
                    return before, after, homography
        return before, after, None

    def _by_flow(self) -> tuple[Array, Array]:
        first, second = self._before.grey, self._after.grey
        corners = cv2.goodFeaturesToTrack(first, 160, 0.004, 14, mask=self._background(first))
        if corners is None or first.shape != second.shape:
            return np.zeros((0, 2)), np.zeros((0, 2))
        there = cv2.calcOpticalFlowPyrLK(
            first, second, corners, corners.copy(), None, None, (15, 15), 4
        )[0]
        back = cv2.calcOpticalFlowPyrLK(
            second, first, there, there.copy(), None, None, (15, 15), 4
        )[0]
        kept = np.linalg.norm(back - corners, axis=2)[:, 0] < 1
        kept &= kept.mean() > 0.35
        return corners[kept, 0] / self._before.grey_scale, there[kept, 0] / self._after.grey_scale

    def _by_landmarks(self) -> tuple[Array, Array]:
        (before, first), (after, second) = self._before.landmarks, self._after.landmarks
        if first is None or second is None or len(second) < 2:
            return np.zeros((0, 2)), np.zeros((0, 2))
        matches = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(first, second, 2)
        clear = [best for best, next_best in matches if best.distance < 0.8 * next_best.distance]
        return before[[each.queryIdx for each in clear]], after[[each.trainIdx for each in clear]]

    def _background(self, grey: Array) -> Array:
        mask = np.ones_like(grey)
        if self._moving is not None and len(self._moving):
            points = self._moving / self._before.frame.size * grey.shape[::-1]
            cv2.fillConvexPoly(mask, cv2.convexHull(points.astype(np.int32)), (0,))
        return mask

    @property
    def _tolerance_px(self) -> float:
        return 3 / self._after.grey_scale
