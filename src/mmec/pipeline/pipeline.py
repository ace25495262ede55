"""One correction on a photo, video or bag, through the same objects that the nodes hold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from mmec.correction.candidates import Candidate, decide
from mmec.correction.corrector import Corrector
from mmec.correction.meaning import CORRECTABLE, Act
from mmec.errors import InputError
from mmec.media.sources import frames
from mmec.media.stream import Excerpt, Frame
from mmec.pipeline.presets import PRESETS, Preset
from mmec.pipeline.take import Take, watch
from mmec.pointing.gesture import Gesture
from mmec.pointing.hold import Hold
from mmec.pointing.sampling import Strategy, sample_stamps
from mmec.pointing.tracker import Tracker
from mmec.reference.indirect import Indirect
from mmec.reference.picture import Sight
from mmec.regions.finder import RegionFinder
from mmec.regions.region import Region
from mmec.runtime.settings import RuntimeSettings
from mmec.voice.track import has_track, transcribe_file

_AUTO = RuntimeSettings()
_WHOLE = Excerpt()


@dataclass(frozen=True, eq=False)
class Look:
    """One frame of a hold, with its regions."""

    frame: Frame
    gesture: Gesture
    regions: Sequence[Region]


@dataclass(frozen=True)
class Result:
    """`label` is None where there is no correction. `Candidate.frame` indexes `looks`."""

    label: str | None
    pointing: bool
    candidates: Sequence[Candidate] = ()
    looks: Sequence[Look] = ()


class Pipeline:
    """Each model loads when it is first needed."""

    def __init__(
        self, preset: Preset = PRESETS["default"], runtime: RuntimeSettings = _AUTO
    ) -> None:
        self.preset = preset
        self._runtime = runtime
        self._indirect = Indirect(runtime)

    @cached_property
    def tracker(self) -> Tracker:
        return Tracker(self.preset.pointing, self._runtime.threads)

    @cached_property
    def finder(self) -> RegionFinder:
        return RegionFinder(self.preset.regions, self._runtime)

    @cached_property
    def corrector(self) -> Corrector:
        return Corrector(self.preset.correction, self._runtime)

    def correct(
        self, path: Path, u1: str | None = None, u2: str | None = None, excerpt: Excerpt = _WHOLE
    ) -> Result:
        """Resolve `u2` against `u1`. Without them, take the first in a bag or sound track."""
        take = self.watch(path, excerpt, listen=u2 is None)
        if u2 is None:
            u1, u2 = self.spoken_pair(take)
        meaning = self.corrector.understand(u1, u2)
        if meaning.act is not Act.CORRECTION or u1 is None:
            return Result(None, take.pointing)
        hold = take.hold_for(u2)
        if hold is None:
            return Result(meaning.label, take.pointing)
        strategy = Strategy(self.preset.pointing.strategy)
        looks = self.look(take, hold, sample_stamps(hold, strategy, stride=10))
        label, candidates = self.decide(u1, u2, looks)
        return Result(label, take.pointing, candidates, looks)

    def watch(self, path: Path, excerpt: Excerpt = _WHOLE, listen: bool = False) -> Take:
        heard = transcribe_file(path, self._runtime) if listen and has_track(path) else []
        return watch(path, excerpt, self.tracker, self.preset, heard)

    def spoken_pair(self, take: Take) -> tuple[str, str]:
        """The first correction and its command, else the first two utterances."""
        texts = [utterance.text for utterance in take.utterances]
        if len(texts) < 2:
            raise InputError(f"{take.path} holds fewer than two utterances: give both U1 and U2.")
        command = texts[0]
        for text in texts[1:]:
            act = self.corrector.understand(command, text, strays=True).act
            if act is Act.CORRECTION:
                return command, text
            command = text if act in CORRECTABLE else command
        return texts[0], texts[1]

    def look(self, take: Take, hold: Hold, stamps: Iterable[float]) -> list[Look]:
        """Read these frames of the hold again, and find their regions."""
        wanted = set(stamps)
        excerpt = replace(take.excerpt, start_s=max(min(wanted) - 0.1, 0), end_s=max(wanted) + 0.02)
        looks = []
        for frame in frames(take.path, excerpt):
            if frame.stamp_s in wanted:
                wanted.remove(frame.stamp_s)
                gesture = hold.gesture_at(frame.stamp_s)
                looks.append(Look(frame, gesture, self.finder.find(frame, gesture)))
        return looks

    def beside(self, u2: str, look: Look) -> Look | None:
        """What "no, the one left of this" means; None if the gesture is at the object itself."""
        sight = Sight(look.frame, [(look.frame, look.gesture)], look.regions)
        meant = self._indirect.regions(u2, sight, self.finder)
        return None if meant is None else replace(look, regions=meant)

    def decide(
        self, u1: str, u2: str, looks: Sequence[Look], cluster_iou: float = 0.5
    ) -> tuple[str, list[Candidate]]:
        """The label, and the candidates in the order in which the robot would ask."""
        if looks and (meant := self.beside(u2, looks[0])):
            looks = [meant]
        resolutions = [
            self.corrector.resolve(u1, u2, each.regions, each.frame.size) for each in looks
        ]
        return decide([each.regions for each in looks], resolutions, cluster_iou=cluster_iou)
