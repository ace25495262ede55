"""From a frame and a gesture to the regions that VL-T5 chooses among."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mmec.geometry import Box, Image
from mmec.media.stream import Frame
from mmec.pointing.cues import POINTING
from mmec.pointing.gesture import Gesture
from mmec.pointing.space import measured_aim
from mmec.regions import fan
from mmec.regions.detectors import Detection, load_detector, with_people
from mmec.regions.look import Look, look
from mmec.regions.owl import Owl
from mmec.regions.proposals import outlined
from mmec.regions.ranker import Evidence, distinct
from mmec.regions.recall import Surveyed
from mmec.regions.region import SAME_OBJECT_IOU, Region
from mmec.regions.sam import Sam
from mmec.regions.settings import RegionSettings
from mmec.regions.siglip import RegionEncoder
from mmec.regions.weights import Weights
from mmec.runtime.settings import RuntimeSettings

_LEAST_FOR_DOUBTFUL = 0.8
"""A hand that may only be resting counts as pointing if it is this likely aimed at something."""
_ONE_RECALLED, _ALL_RECALLED = 0.6, 0.9
"""A survey sees less closely than a look. It serves if one object has such a prior or, with depth,
if all together have. `python -m mmec.fitting.recall` shows what that loses."""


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
        return self._described(
            frame, self._ranked(self.look(frame, gesture, given), frame, gesture)
        )

    def recall(
        self, surveyed: Surveyed, frame: Frame, gesture: Gesture, known: Callable[[], list[Region]]
    ) -> list[Region]:
        """As `find`, from an earlier survey. Empty if only a new look would do.

        `known` objects give their features.
        """
        clear = gesture.score >= POINTING and not self._settings.hard_fan
        seen = surveyed.along(frame, gesture, self._settings.prompts) if clear else None
        regions = self._ranked(seen, frame, gesture) if seen else []
        priors = [each.prior for each in regions]
        among_them = sum(priors) > _ALL_RECALLED and measured_aim(frame, gesture)
        if not (among_them or max(priors, default=0) > _ONE_RECALLED):
            return []
        return self._described(frame, regions, known())

    def _ranked(self, seen: Look, frame: Frame, gesture: Gesture) -> list[Region]:
        settings = self._settings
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
        return [
            replace(seen.proposals[i].region(), prior=prior, objectness=float(objectness[i]))
            for i, prior in list(priors.items())[: settings.max_regions]
        ]

    def _described(
        self, frame: Frame, regions: list[Region], known: Sequence[Region] = ()
    ) -> list[Region]:
        """The likeliest few get a feature."""
        settings, best = self._settings, max((each.prior for each in regions), default=0)
        for index, region in enumerate(regions[: settings.max_features]):
            if region.prior >= max(settings.feature_prior, settings.feature_ratio * best):
                same = (each for each in known if each.box.iou(region.box) > SAME_OBJECT_IOU)
                feature = next((each.feature for each in same if each.feature.any()), None)
                if feature is None:
                    [feature] = self.encoder.encode(frame.image, [region.box])
                regions[index] = replace(region, feature=feature)
        return regions
