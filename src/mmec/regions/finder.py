"""From a frame and a gesture to the regions that VL-T5 chooses among."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mmec.geometry import Box, Image
from mmec.media.stream import Frame
from mmec.pointing.cues import POINTING
from mmec.pointing.gesture import Gesture
from mmec.regions import fan
from mmec.regions.detectors import Detection, load_detector, with_people
from mmec.regions.look import Look, look
from mmec.regions.owl import Owl
from mmec.regions.proposals import outlined
from mmec.regions.ranker import Evidence, distinct
from mmec.regions.region import Region
from mmec.regions.sam import Sam
from mmec.regions.settings import RegionSettings
from mmec.regions.siglip import RegionEncoder
from mmec.regions.weights import Weights
from mmec.runtime.settings import RuntimeSettings

_LEAST_FOR_DOUBTFUL = 0.8
"""A hand that may only be resting counts as pointing if it is this likely aimed at something."""


class RegionFinder:
    def __init__(self, settings: RegionSettings, runtime: RuntimeSettings) -> None:
        self._settings = settings
        self._weights = Weights.load(settings.ranker_weights)
        self._further = load_detector(settings, runtime)
        self._owl = Owl(settings.owl_model, runtime)
        self.sam = Sam.load(settings.sam_model, settings.sam_px, runtime)
        self.encoder = RegionEncoder(runtime, settings.feature_model)

    def detector(self, image: Image, survey: bool = False) -> list[Detection]:
        """All detectors as one."""
        return self._owl(image, survey) + with_people(self._further(image, survey))

    def warm_up(self) -> None:
        """Run each network once: the first run is slow."""
        image, box = np.zeros((8, 8, 3), np.uint8), Box(0, 0, 8, 8)
        self.detector(image)
        outlined(self.sam.view(image, box), [box] * 7)
        self.encoder.encode(image, [box])

    def look(self, frame: Frame, gesture: Gesture, given: Sequence[Detection] = ()) -> Look:
        return look(self.sam, self.detector, self._settings.prompts, frame, gesture, given)

    def find(self, frame: Frame, gesture: Gesture, given: Sequence[Detection] = ()) -> list[Region]:
        """The likeliest regions, best first. `given` are an outside detector's boxes."""
        settings, seen = self._settings, self.look(frame, gesture, given)
        if not seen.proposals:
            return []
        evidence = Evidence.of(seen, frame, gesture)
        objectness = evidence.objectness(self._weights)
        if settings.hard_fan:
            inside = fan.in_hard_fan(gesture, seen.grid.grid(seen.grid.cells), frame.size)
            touching = [(each.mask & inside).any() for each in seen.proposals]
            best = list(distinct(evidence.boxes, objectness * touching))[: settings.max_regions]
            priors = dict.fromkeys(best, 1 / (len(best) + 1))
        else:
            priors = distinct(evidence.boxes, evidence.priors(self._weights))
            if gesture.score < POINTING and sum(priors.values()) < _LEAST_FOR_DOUBTFUL:
                return []
        least = max(
            settings.feature_prior, settings.feature_ratio * max(priors.values(), default=0)
        )
        regions: list[Region] = []
        for index, prior in list(priors.items())[: settings.max_regions]:
            region = seen.proposals[index].region()
            if len(regions) < settings.max_features and prior >= least:
                region = replace(region, feature=self.encoder.encode(frame.image, [region.box])[0])
            regions.append(replace(region, prior=prior, objectness=float(objectness[index])))
        return regions
