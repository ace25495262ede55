"""Runs cases through the pipeline. Cases on the same recording share its vision work."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from mmec.correction.candidates import decide
from mmec.correction.meaning import Act, Resolution
from mmec.errors import InputError
from mmec.evaluation.cases import Case
from mmec.evaluation.key_frames import Snapshot, read_key_frames
from mmec.evaluation.outcome import IOUS, MAIN_IOU, TRIES, Answer, Guess, Outcome, Timing
from mmec.evaluation.pictures import miss_picture
from mmec.geometry import Box
from mmec.media.sources import frames, is_photo
from mmec.media.stream import Excerpt
from mmec.pipeline.pipeline import Look, Pipeline
from mmec.pointing.hold import Hold
from mmec.pointing.sampling import Strategy, sample_stamps
from mmec.regions import fan

_IN_FAN = 0.15
"""The least pointing likelihood that counts as inside the fan."""


class _Recording:
    """One excerpt, tracked once. Only the frames of the hold last asked for are kept."""

    def __init__(self, pipeline: Pipeline, path: Path, excerpt: Excerpt) -> None:
        self._pipeline = pipeline
        began = perf_counter()
        self.take = pipeline.watch(path, excerpt)
        self.tracking_s = perf_counter() - began
        self._hold: Hold | None = None
        self._looks: dict[float, Look] = {}
        self.seconds: dict[float, float] = {}

    def looks(self, hold: Hold, stamps: Sequence[float]) -> dict[float, Look]:
        if hold is not self._hold:
            self._hold, self._looks, self.seconds = hold, {}, {}
        if missing := [stamp for stamp in stamps if stamp not in self._looks]:
            began = perf_counter()
            for look in self._pipeline.look(self.take, hold, missing):
                self._looks[look.frame.stamp_s] = look
            self.seconds |= dict.fromkeys(missing, (perf_counter() - began) / len(missing))
            if not all(stamp in self._looks for stamp in missing):
                raise InputError(f"Cannot read {self.take.path}: seeking in it misses frames.")
        return {stamp: self._looks[stamp] for stamp in stamps}


class Evaluator:
    """The first of `strategies` is the main one. Averaging takes every `stride`-th frame."""

    def __init__(
        self, pipeline: Pipeline, strategies: Sequence[Strategy], stride: int, pictures: bool
    ) -> None:
        self._pipeline, self._strategies = pipeline, strategies
        self._stride, self._pictures = stride, pictures

    def run(self, cases: Iterable[Case]) -> Iterator[Outcome]:
        """One outcome for each case, recording by recording."""
        # Load the models now, so that no case's time includes it.
        _ = self._pipeline.tracker, self._pipeline.finder, self._pipeline.corrector
        cameras: dict[tuple[Path, str | None], list[Case]] = defaultdict(list)
        for case in cases:
            cameras[case.path, case.line.image_topic].append(case)
        for (path, topic), together in cameras.items():
            numbers = {case.line.key_frame for case in together if case.line.key_frame is not None}
            try:
                keys = read_key_frames(path, topic, numbers)
            except InputError as error:
                yield from (self._failed(case, error) for case in together)
                continue
            for excerpt in dict.fromkeys(case.excerpt for case in together):
                yield from self._run_excerpt([c for c in together if c.excerpt == excerpt], keys)

    def _run_excerpt(self, cases: list[Case], keys: dict[int, Snapshot]) -> Iterator[Outcome]:
        try:
            recording = _Recording(self._pipeline, cases[0].path, cases[0].excerpt)
        except InputError as error:
            yield from (self._failed(case, error) for case in cases)
            return
        for case in cases:
            try:
                number = case.line.key_frame
                if number is not None and number not in keys:
                    raise InputError(f"{case.path} ends before its key_frame, {number}.")
                yield self._run_case(case, recording, None if number is None else keys[number])
            except InputError as error:
                yield self._failed(case, error)

    def _failed(self, case: Case, error: InputError) -> Outcome:
        answers = dict.fromkeys(self._strategies, Answer())
        return Outcome(case, self._strategies[0], answers, (case.line.u1, case.line.u2), str(error))

    def _run_case(self, case: Case, recording: _Recording, key: Snapshot | None) -> Outcome:
        pipeline, take, main = self._pipeline, recording.take, self._strategies[0]
        line = case.line
        u1, u2 = (line.u1, line.u2) if line.u1 and line.u2 else pipeline.spoken_pair(take)
        began = perf_counter()
        meaning = pipeline.corrector.understand(u1, u2)
        language_s = perf_counter() - began
        label = meaning.label if meaning.act is Act.CORRECTION else None
        hold = take.hold_for(u2)

        # Proposals are judged even where the words were not taken for a correction.
        stamps: dict[Strategy, list[float]] = {strategy: [] for strategy in self._strategies}
        looks: dict[float, Look] = {}
        if hold and (case.target or label):
            stamps = {strategy: sample_stamps(hold, strategy, self._stride) for strategy in stamps}
            looks = recording.looks(hold, sorted(set().union(*stamps.values())))
        regions_s = sum(recording.seconds[stamp] for stamp in stamps[main])
        if label and looks and (meant := pipeline.beside(u2, looks[stamps[main][0]])):
            looks = {meant.frame.stamp_s: meant}
            stamps = {strategy: list(looks) for strategy in stamps}
        targets = {
            stamp: key.carry(case.target, look.frame.image) if key and case.target else case.target
            for stamp, look in looks.items()
        }
        resolutions = {}
        for stamp, look in looks.items() if label else ():
            began = perf_counter()
            resolutions[stamp] = pipeline.corrector.resolve(u1, u2, look.regions, look.frame.size)
            language_s += (perf_counter() - began) * (stamp in stamps[main])

        answers = {
            strategy: _answer(label, used, looks, targets, resolutions)
            for strategy, used in stamps.items()
        }
        middle = stamps[main][(len(stamps[main]) - 1) // 2] if looks else None
        shown, target = (None, case.target) if middle is None else (looks[middle], targets[middle])
        outcome = Outcome(
            case,
            main,
            answers,
            (u1, u2),
            photo=is_photo(case.path),
            pointing=take.pointing,
            held=hold is not None,
            in_fan=bool(shown and target and self._in_fan(shown, target)),
            timing=Timing(take.duration_s, recording.tracking_s, regions_s, language_s),
        )
        if not (self._pictures and outcome.lost_by):
            return outcome
        if shown:
            key = Snapshot.of(shown.frame.image)
        key = key or Snapshot.of(next(frames(case.path, case.excerpt)).image)
        boxes = [guess.box for guess in answers[main].guesses.get(MAIN_IOU, [])]
        picture = miss_picture(key, shown.gesture if shown else None, boxes, target)
        return replace(outcome, picture=picture)

    def _in_fan(self, look: Look, target: Box) -> bool:
        if self._pipeline.preset.regions.hard_fan:
            return bool(
                fan.in_hard_fan(look.gesture, fan.box_points(target), look.frame.size).any()
            )
        return fan.box_likelihood(look.gesture, target) > _IN_FAN


def _answer(
    label: str | None,
    stamps: list[float],
    looks: dict[float, Look],
    targets: dict[float, Box | None],
    resolutions: dict[float, Resolution],
) -> Answer:
    """What one strategy makes of its frames."""

    def overlap(box: Box, stamp: float) -> float:
        target = targets[stamp]
        return box.iou(target) if target else 0.0

    regions = [looks[stamp].regions for stamp in stamps]
    proposal_ious = [
        max((overlap(region.box, stamp) for region in looks[stamp].regions), default=0.0)
        for stamp in stamps
    ]
    guesses = {}
    for iou in IOUS if resolutions else ():
        label, candidates = decide(regions, [resolutions[s] for s in stamps], cluster_iou=iou)
        guesses[iou] = [
            Guess(each.box, each.score, overlap(each.box, stamps[each.frame]))
            for each in candidates[: max(TRIES)]
        ]
    return Answer(label, proposal_ious, guesses)
