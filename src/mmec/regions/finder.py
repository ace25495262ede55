"""From a frame and a gesture to the regions that VL-T5 chooses among."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture
from mmec.regions import fan, prior
from mmec.regions.detectors import Detection, load_detector
from mmec.regions.proposals import Proposal, from_boxes, from_points, person_mask
from mmec.regions.region import FEATURE_SIZE, SAME_OBJECT_IOU, Region
from mmec.regions.sam import Sam, View
from mmec.regions.settings import RegionSettings
from mmec.regions.siglip import RegionEncoder
from mmec.runtime.settings import RuntimeSettings


class RegionFinder:
    def __init__(self, settings: RegionSettings, runtime: RuntimeSettings) -> None:
        self._settings = settings
        self.detector = load_detector(settings, runtime)
        self.sam = Sam.load(settings.sam_model, settings.sam_px, runtime)
        self.encoder = RegionEncoder(runtime, settings.feature_model)

    def warm_up(self) -> None:
        """Run each network once: the first run is slow."""
        image, box = np.zeros((8, 8, 3), np.uint8), Box(0, 0, 8, 8)
        self.detector(image)
        self.sam.view(image, box).decode(np.zeros((7, 1, 2)), np.ones((7, 1)))
        self.encoder.encode(image, [box])

    def find(self, frame: Frame, gesture: Gesture, given: Sequence[Detection] = ()) -> list[Region]:
        """The likeliest regions, best first. `given` are an outside detector's boxes."""
        settings = self._settings
        proposals, cues = self._propose(frame, gesture, given)
        if not proposals:
            return []
        if settings.hard_fan:
            inside = cues["in_hard_fan"] & (cues["on_person"] < 0.5)
            best = list(_distinct(proposals, cues["quality"] * inside))[: settings.max_regions]
            priors = dict.fromkeys(best, 1 / (len(best) + 1))
        else:
            shares = _distinct(proposals, prior.probabilities(cues))
            priors = dict(sorted(shares.items(), key=lambda each: -each[1])[: settings.max_regions])
        least = max(
            settings.feature_prior, settings.feature_ratio * max(priors.values(), default=0)
        )
        regions: list[Region] = []
        for proposal, share in priors.items():
            feature = np.zeros(FEATURE_SIZE, np.float32)
            if len(regions) < settings.max_features and share >= least:
                [feature] = self.encoder.encode(frame.image, [proposal.box])
            regions.append(replace(proposal.region(), prior=share, feature=feature))
        return regions

    def _propose(
        self, frame: Frame, gesture: Gesture, given: Sequence[Detection]
    ) -> tuple[list[Proposal], dict[str, Array]]:
        view = self.sam.view(frame.image, fan.area(gesture, frame.size))
        person = person_mask(view, gesture)
        detections = self._detect(frame.image, view.area)
        detections += [each for each in given if view.area.contains(each.box.center)]
        found = from_boxes(view, gesture, detections)
        proposals = prior.merge(found + from_points(view, gesture, person, self._settings.prompts))
        if not proposals:
            return [], {}
        cues = prior.cues(frame.image, view, gesture, person, proposals, detections)
        if self._settings.hard_fan:
            cues["in_hard_fan"] = _touch_hard_fan(view, gesture, proposals, frame)
        return proposals, cues

    def _detect(self, image: Image, area: Box) -> list[Detection]:
        return [
            each._replace(box=Box(*np.add(each.box, area[:2] * 2).tolist()))
            for each in self.detector(area.cut(image))
        ]


def _touch_hard_fan(view: View, gesture: Gesture, proposals: list[Proposal], frame: Frame) -> Array:
    inside = fan.in_hard_fan(gesture, view.grid(view.cells), frame.size)
    return np.array([(proposal.mask & inside).any() for proposal in proposals])


def _distinct(proposals: list[Proposal], weights: Array) -> dict[Proposal, float]:
    """The weightiest proposal of each object, in that order, with the weight of them all."""
    totals: dict[Proposal, float] = {}
    for index in np.argsort(-weights)[: np.count_nonzero(weights)]:
        proposal = proposals[index]
        same = next((p for p in totals if p.box.iou(proposal.box) > SAME_OBJECT_IOU), proposal)
        totals[same] = totals.get(same, 0.0) + float(weights[index])
    return totals
