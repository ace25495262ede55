"""From a frame and a gesture to the regions that VL-T5 chooses among."""

import numpy as np

from mmec.geometry import Array, Box
from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture
from mmec.regions import fan, prior
from mmec.regions.proposals import Proposal, person_mask, propose
from mmec.regions.region import SAME_OBJECT_IOU, Region
from mmec.regions.sam import Sam, View
from mmec.regions.settings import RegionSettings
from mmec.regions.siglip import RegionEncoder
from mmec.runtime.settings import RuntimeSettings


class RegionFinder:
    def __init__(self, settings: RegionSettings, runtime: RuntimeSettings) -> None:
        self._settings = settings
        self._sam = Sam.load(settings.sam_model, settings.sam_px, runtime)
        self._encoder = RegionEncoder(runtime, settings.feature_model)

    def warm_up(self) -> None:
        """Run each network once: the first run is slow."""
        image, box = np.zeros((8, 8, 3), np.uint8), Box(0, 0, 8, 8)
        self._sam.view(image, box).decode(np.zeros((1, 1, 2)), np.ones((1, 1)))
        self._encoder.encode(image, [box])

    def find(self, frame: Frame, gesture: Gesture) -> list[Region]:
        """The likeliest regions, best first."""
        view = self._sam.view(frame.image, fan.area(gesture, frame.size))
        person = person_mask(view, gesture)
        proposals, counts = prior.merge(propose(view, gesture, person, self._settings.prompts))
        if not proposals:
            return []
        cues = prior.cues(view, gesture, person, proposals, counts)
        if self._settings.hard_fan:
            inside = _touch_hard_fan(view, gesture, proposals, frame) & (cues["on_person"] < 0.5)
            logits = np.where(inside, cues["quality"], -np.inf)
        else:
            logits = prior.logits(cues)
        best = _best_distinct(proposals, logits, self._settings.max_regions)
        features = self._encoder.encode(frame.image, [proposals[i].box for i in best])
        odds = (
            np.ones(len(best)) if self._settings.hard_fan else np.exp(logits[best] - logits.max())
        )
        priors = 0.9 * odds / odds.sum()
        return [
            Region(proposals[index].box, proposals[index].anchor, float(share), feature)
            for index, share, feature in zip(best, priors, features, strict=True)
        ]


def _touch_hard_fan(view: View, gesture: Gesture, proposals: list[Proposal], frame: Frame) -> Array:
    inside = fan.in_hard_fan(gesture, view.grid(view.cells), frame.size)
    return np.array([(proposal.mask & inside).any() for proposal in proposals])


def _best_distinct(proposals: list[Proposal], logits: Array, count: int) -> list[int]:
    best: list[int] = []
    for index in np.argsort(-logits).tolist():
        if len(best) == count or logits[index] == -np.inf:
            break
        if all(proposals[index].box.iou(proposals[i].box) <= SAME_OBJECT_IOU for i in best):
            best.append(index)
    return best
