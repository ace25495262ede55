"""The ranker: from cues to the chance that a proposal is a whole object, and that it is meant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmec.geometry import Array, Box, sigmoid, softmax
from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture
from mmec.pointing.space import measured_aim
from mmec.regions import aiming, wholeness
from mmec.regions.look import Look
from mmec.regions.region import SAME_OBJECT_IOU
from mmec.regions.weights import Cues, Weights, weighed


@dataclass(frozen=True)
class Evidence:
    """The cues of one look's proposals. `in_space` tells whether depth went into `aim`."""

    boxes: list[Box]
    whole: Cues
    aim: Cues
    in_space: bool

    @classmethod
    def of(cls, look: Look, frame: Frame, gesture: Gesture) -> "Evidence":
        grid, proposals = look.grid, look.proposals
        cues = aiming.in_picture(grid, proposals, gesture)
        if aim := measured_aim(frame, gesture):
            cues |= aiming.in_space(frame, grid, proposals, aim)
        whole = wholeness.cues(frame.image, grid, proposals, look.detections)
        return cls([each.box for each in proposals], whole, cues, aim is not None)

    def objectness(self, weights: Weights) -> Array:
        chances: Array = sigmoid(weighed(weights.whole, self.whole))
        return chances

    def meant_cues(self, weights: Weights) -> Cues:
        whole = np.log(self.objectness(weights) + 1e-4)
        return {"bias": np.ones(len(whole)), "whole": whole, **self.aim}

    def priors(self, weights: Weights) -> Array:
        """They add up to less than 1: the object may have no proposal."""
        logits = weighed(
            weights.space if self.in_space else weights.picture, self.meant_cues(weights)
        )
        return softmax(np.append(logits, 0))[:-1]


def distinct(boxes: Sequence[Box], weights: Array) -> dict[int, float]:
    """The index of each object's weightiest box, with the weight of them all, in order."""
    totals: dict[int, float] = {}
    for index in np.argsort(-weights)[: np.count_nonzero(weights)].tolist():
        same = next((i for i in totals if boxes[i].iou(boxes[index]) > SAME_OBJECT_IOU), index)
        totals[same] = totals.get(same, 0.0) + float(weights[index])
    return dict(sorted(totals.items(), key=lambda each: -each[1]))
