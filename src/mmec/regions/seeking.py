"""The boxes that best fit one noun, by OWL-ViT's own scores for it."""

from collections.abc import Collection, Sequence

import numpy as np

from mmec.geometry import sigmoid
from mmec.regions import owl
from mmec.regions.detectors import Detection
from mmec.regions.people import thing_test
from mmec.regions.region import Region

_MOST = 6
_LEAST_LOGIT, _LEAST_SHARE = -6.5, 0.1  # The share is of the best one's score.
_RIVALRY, _MOST_BEHIND = 0.5, 4.0  # A box loses this share of the lead that another name has.
_SAME_IOU = 0.5


def likeliest(detections: Sequence[Detection], names: Collection[str]) -> list[Region]:
    """Bare boxes, best first. `names` are those of `owl.names` that mean the noun.

    Their priors are OWL-ViT's scores, which are not calibrated.
    """
    meant = np.array([name in names for name in owl.names()])
    if not (detections and meant.any()):
        return []
    logits = np.array([each.logits for each in detections])
    own, other = logits[:, meant].max(axis=1), logits[:, ~meant].max(axis=1)
    fits = own - _RIVALRY * (other - own).clip(0, _MOST_BEHIND)
    found, is_thing = list[Region](), thing_test(detections)
    for index in np.argsort(-fits)[: np.count_nonzero(fits > _LEAST_LOGIT)]:
        seen, score = detections[index], float(sigmoid(fits[index]))
        if len(found) == _MOST or (found and score < _LEAST_SHARE * found[0].prior):
            break
        new = seen.box.area and all(seen.box.iou(each.box) < _SAME_IOU for each in found)
        if new and is_thing(seen):
            found.append(Region(seen.box, seen.box.center, score, guess=seen.guess))
    return found
