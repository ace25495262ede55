"""The single-shot detectors that find palms and bodies."""

from dataclasses import dataclass

import numpy as np

from mmec.geometry import Array, sigmoid
from mmec.pointing.window import Pyramid, Window
from mmec.runtime.networks import Network


@dataclass(frozen=True, eq=False)
class Detection:
    """In pixels of the picture."""

    center: Array
    size: float
    keypoints: Array
    score: float


class Detector:
    """`grids` lists each anchor layer as (cells along a side, anchors in a cell)."""

    def __init__(
        self, network: Network, side_px: int, grids: list[tuple[int, int]], signed: bool
    ) -> None:
        self._network = network
        self._side_px = side_px
        self._signed = signed
        self._anchors = np.concatenate(
            [
                np.repeat((np.indices((cells, cells)).T.reshape(-1, 2) + 0.5) / cells, count, 0)
                for cells, count in grids
            ]
        )

    def detect(self, picture: Pyramid, window: Window, min_score: float) -> list[Detection]:
        """Detections inside `window`, best first. Those that overlap are averaged."""
        patch = picture.cut(window, self._side_px)
        offsets, logits = self._network(patch * 2 - 1 if self._signed else patch)
        scores = sigmoid(logits[0, :, 0])
        order = np.flatnonzero(scores > min_score)
        order = order[np.argsort(-scores[order])]
        scores = scores[order]
        pairs = offsets[0, order].reshape(len(order), offsets.shape[2] // 2, 2) / self._side_px
        sizes = pairs[:, 1].max(axis=1, initial=0) * window.size
        points = window.to_picture(np.delete(pairs, 1, axis=1) + self._anchors[order, None])
        detections = []
        while len(scores):
            same = np.linalg.norm(points[:, 0] - points[0, 0], axis=1) <= 0.6 * sizes[0]
            mean = np.average(points[same], axis=0, weights=scores[same])
            size = float(np.average(sizes[same], weights=scores[same]))
            detections.append(Detection(mean[0], size, mean[1:], float(scores[0])))
            scores, sizes, points = scores[~same], sizes[~same], points[~same]
        return detections
