"""The dialog's `Robot` on a recording, with the models in this process. It answers at once."""

import logging
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from time import perf_counter
from typing import Any, TypeVar

from mmec.correction.meaning import Meaning, Resolution
from mmec.dialog.robot import Beam, Belief, Done, Found, Parsed, Query, Question, Sample
from mmec.errors import InputError
from mmec.geometry import Array, Box
from mmec.media.stream import Frame
from mmec.media.transforms import TransformError
from mmec.media.view import View
from mmec.pipeline.messages import Message, Publish, objects_fields, spot_fields
from mmec.pipeline.models import Models
from mmec.pipeline.recording import PastHold, Recording
from mmec.pointing.gesture import Gesture
from mmec.pointing.sampling import Strategy
from mmec.reference import teaching
from mmec.reference.appearance import described
from mmec.reference.inventory import Inventory
from mmec.reference.language.grammar import ANY_RELATION
from mmec.reference.picture import Sight
from mmec.regions.region import Region
from mmec.scene.perception import Perception
from mmec.scene.scene import Scene

T = TypeVar("T")
_FOLLOWED_S = 30.0  # Objects that were last needed longer ago are looked for in one leap.
_DEICTIC = r"\b(this|that|these|those)\b"
_log = logging.getLogger("mmec")


@dataclass(frozen=True, eq=False, kw_only=True)
class FrameSample(Sample):
    frame: Frame
    gesture: Gesture | None = None


class LocalRobot:
    """`publish` gets each message. Without it, only a correction's own work is done: no command's
    object is looked for, nothing is described, and nothing is learned.

    `beliefs` and `meanings` keep what the dialog came to. `language_s` is the time spent in VL-T5.
    """

    def __init__(
        self,
        models: Models,
        recording: Recording,
        strategy: Strategy,
        now: Callable[[], float],
        publish: Publish | None,
    ) -> None:
        self._models, self._recording, self._strategy = models, recording, strategy
        self._now, self._publish = now, publish
        self._holds = {hold.id: hold for hold in recording.holds}
        self._scene = Scene(count(1))
        self._followed_s = math.inf
        self._samples: dict[int, list[Sample]] = {}
        self.beliefs: list[Belief] = []
        self.meanings: dict[str, Meaning] = {}
        self.language_s = 0.0

    @cached_property
    def _perception(self) -> Perception:
        return Perception(self._models.finder, self._scene)

    @cached_property
    def _inventory(self) -> Inventory:
        return Inventory(self._perception, self._models.memory.encoder)

    def send(self, topic: str, **fields: Any) -> None:
        if self._publish:
            self._publish({"t": round(self._now(), 2), "topic": topic} | fields)

    def say(self, text: str) -> None:
        self.send("speech", text=text)

    def command(self, text: str) -> None:
        self.send("command", text=text)

    def unresolved(self, text: str) -> None:
        self.send("unresolved", text=text)

    def understand(self, u1: str | None, u2: str, confirming: bool, done: Done[Meaning]) -> None:
        if meaning := self._in_words(lambda: self._models.corrector.read(u1, u2, confirming)):
            self.meanings[u2] = meaning
        done(meaning)

    def resolve(self, u1: str, u2: str, sample: Sample, done: Done[Resolution]) -> None:
        size = own(sample).frame.size
        done(self._in_words(lambda: self._models.corrector.resolve(u1, u2, sample.regions, size)))

    def parse(self, text: str, done: Done[Parsed]) -> None:
        deictic = re.search(_DEICTIC, text, re.IGNORECASE)
        if not (self._publish or (deictic and re.search(ANY_RELATION, text, re.IGNORECASE))):
            done(Parsed(bool(deictic), bool(deictic)))  # Then the parser need not load.
            return
        done(self._checked(lambda: self._models.grounder.parsed(text, self._models.memory.names())))

    def describe(self, sample: Sample, ids: Sequence[int], done: Done[str]) -> None:
        if not self._publish:
            done(None)
            return
        sight = Sight(own(sample).frame, regions=sample.regions)
        done(self._models.grounder.describe(sight, ids, self._inventory, self._models.memory))

    def pointed_at(self, hold_id: int) -> list[Sample]:
        if hold_id not in self._samples:
            hold = self._holds[hold_id]
            samples = self._recalled(hold) or self._looked_at(hold)
            self._samples = dict(list(self._samples.items())[-2:]) | {hold_id: samples}
        return self._samples[hold_id]

    def _looked_at(self, hold: PastHold) -> list[Sample]:
        samples: list[Sample] = []
        for each in self._recording.pointed(hold, self._strategy):
            regions = self._perception.adopt(self._caught_up(each.frame), each.regions)
            samples.append(FrameSample(regions, frame=each.frame, gesture=each.gesture))
        return samples

    def _recalled(self, hold: PastHold) -> list[Sample]:
        """Empty unless an earlier survey serves for each of its sampled frames."""
        gestures = hold.sampled[self._strategy]
        samples: list[Sample] = []
        for frame in self._recording.frames(gestures) if len(self._scene) else ():
            gesture = gestures[frame.stamp_s]
            if not (regions := self._perception.recalled(self._caught_up(frame), gesture)):
                return []
            samples.append(FrameSample(regions, frame=frame, gesture=gesture))
        return samples

    def ground(self, query: Query, done: Done[Found]) -> None:
        if not (self._publish or query.correcting):
            done(None)
            return
        gestures = self._holds[query.hold_id].spread if query.hold_id else {}
        stamps = [stamp for n, stamp in enumerate(gestures) if not n or stamp <= self._now()]
        hold = [(frame, gestures[frame.stamp_s]) for frame in self._recording.frames(stamps)]
        pointed = query.pointed.regions if query.pointed else ()
        sight = Sight(self._newest(), hold, pointed, query.excluded)
        models, inventory = self._models, self._inventory
        if query.place:
            find = partial(models.grounder.find_place, query.text, sight, inventory, models.memory)
            sight, spot = self._checked(find) or (sight, None)
            done(Found(query.text, FrameSample([], frame=sight.frame), spot=spot))
            return
        answer = self._checked(
            lambda: models.grounder.find(query.text, sight, inventory, models.memory)
        )
        if not answer:
            done(None)
            return
        grounding, sight, regions = answer
        self._followed_s = min(self._followed_s, sight.frame.stamp_s)
        sample = FrameSample(regions, frame=sight.frame, gesture=sight.gesture)
        phrase, meant = grounding.expression.phrase, grounding.count(len(regions))
        done(Found(phrase, sample, grounding.ambiguous, meant))

    def interrupt(self) -> None:
        pass

    def identify(self, box: Box, stamp_s: float | None, done: Done[int]) -> None:
        frame = self._caught_up(
            self._recording.frame_at(self._now() if stamp_s is None else stamp_s)
        )
        region = self._perception.identify(frame, frame.mount.view_box(box))
        done(region.id if region else None)

    def locate(
        self,
        ids: Sequence[int],
        done: Done[Sample],
        within: Sample | None = None,
        survey: bool = False,
        exact: bool = False,
    ) -> None:
        if within:
            found = self._perception.within(own(within).frame, ids)
        else:
            found = self._perception.locate(self._newest(), ids, survey, exact)
        regions = list(found.regions)
        if self._publish:
            naming = self._models.grounder.naming
            regions = [
                described(found.frame.image, r, naming) if r.id in ids else r for r in regions
            ]
        done(FrameSample(regions, found.presence, frame=found.frame))

    def light(self, sample: Sample, region: Region, done: Done[Beam]) -> None:
        done(Beam())

    def unlight(self) -> None:
        pass

    def display(
        self, sample: Sample | None, regions: Sequence[Region] = (), count: int = 1
    ) -> None:
        pass

    def believe(self, belief: Belief | None) -> None:
        if belief and not self._publish:
            self.beliefs.append(belief)

    def refer(self, command: str, found: Found) -> None:
        regions = found.meant
        fields = self._objects(found.sample, regions)
        fields |= {"score": round(regions[0].prior, 4)} if regions else {}
        topic = "reference" if regions else "reference/not_found"
        self.send(topic, command=command, phrase=found.phrase, **fields)

    def place(self, command: str, found: Found) -> None:
        assert found.spot
        frame = own(found.sample).frame
        fields = spot_fields(frame, found.spot, self._matrix(frame))
        self.send("place", command=command, phrase=found.phrase, **fields)

    def publish(self, confirmed: Question, learned_as: str) -> None:
        self.send(
            "correction",
            label=confirmed.label,
            **self._objects(confirmed.sample, confirmed.regions),
            command=confirmed.command,
            utterance=confirmed.utterance,
            confidence=round(confirmed.score, 4),
            tries=confirmed.tries,
            learned_as=learned_as,
        )

    def learn(
        self, name: str, confirmed: Question, refused: Sequence[Region], done: Done[bool]
    ) -> None:
        def teach() -> bool:
            stamps = self._holds[confirmed.hold_id].spread if confirmed.hold_id else {}
            more = [frame.image for frame in self._recording.frames(list(stamps)[:3])]
            boxes = [each.box for each in (confirmed.region, *refused)]
            image = own(confirmed.sample).frame.image
            teaching.teach(self._models.memory, self._perception, name, image, boxes, more)
            return True

        done(self._checked(teach) if self._publish else None)

    def forget(self, name: str | None, done: Done[str]) -> None:
        done(
            self._checked(lambda: teaching.forget(self._models.memory, name))
            if self._publish
            else ""
        )

    def _objects(self, sample: Sample, regions: Sequence[Region]) -> Message:
        return objects_fields(own(sample).frame, regions, self._matrix(own(sample).frame))

    def _matrix(self, frame: Frame) -> Array | None:
        try:
            return self._recording.matrix_to(self._models.preset.results.target_frame, frame)
        except TransformError as error:
            _log.warning("No 3D result: %s", error)
            return None

    def _newest(self) -> Frame:
        frame = self._caught_up(self._recording.frame_at(self._now(), with_depth=True))
        self._scene.follow(frame)
        return frame

    def _caught_up(self, frame: Frame) -> Frame:
        """Follow the known objects up to this frame, as the graph would have done meanwhile."""
        start_s, last = max(self._followed_s, frame.stamp_s - _FOLLOWED_S), None
        for earlier in self._recording.between(start_s, frame.stamp_s) if len(self._scene) else ():
            view = View(earlier)
            if last is None or view.differs(last):
                self._scene.follow(earlier, behind_only=True)
                last = view.thumbnail
        self._followed_s = frame.stamp_s
        return frame

    def _in_words(self, job: Callable[[], T]) -> T | None:
        began = perf_counter()
        result = self._checked(job)
        self.language_s += perf_counter() - began
        return result

    def _checked(self, job: Callable[[], T]) -> T | None:
        """In a conversation, bad words cost a warning, as they do in the graph."""
        try:
            return job()
        except InputError as error:
            if not self._publish:
                raise
            _log.warning("%s", error)
            return None


def own(sample: Sample) -> FrameSample:
    assert isinstance(sample, FrameSample)
    return sample
