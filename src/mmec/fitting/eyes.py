"""The live networks, on single pictures."""

from functools import cached_property

from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture
from mmec.pointing.settings import PointingSettings
from mmec.pointing.tracker import Tracker
from mmec.regions.finder import RegionFinder
from mmec.regions.look import Look
from mmec.regions.ranker import Evidence
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings


class Eyes:
    """Each network is loaded when it is first needed."""

    def __init__(self, runtime: RuntimeSettings) -> None:
        self._runtime = runtime

    @cached_property
    def tracker(self) -> Tracker:
        return Tracker(PointingSettings(), self._runtime.threads)

    @cached_property
    def _finder(self) -> RegionFinder:
        return RegionFinder(RegionSettings(), self._runtime)

    def gesture(self, frame: Frame) -> Gesture | None:
        self.tracker.reset()
        return next(iter(self.tracker.update(frame)), None)

    def look(self, frame: Frame, gesture: Gesture) -> Look:
        return self._finder.look(frame, gesture)


def evidence(look: Look, frame: Frame, gesture: Gesture) -> Evidence | None:
    return Evidence.of(look, frame, gesture) if look.proposals else None
