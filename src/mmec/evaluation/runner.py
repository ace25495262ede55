"""Runs cases through the pipeline. Cases on the same recording share its vision work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter

from mmec.correction.candidates import decide
from mmec.correction.meaning import Act, Resolution
from mmec.errors import InputError
from mmec.evaluation.cases import Case
from mmec.evaluation.key_frames import Snapshot
from mmec.evaluation.outcome import IOUS, MAIN_IOU, TRIES, Answer, Guess, Outcome, Timing
from mmec.evaluation.pictures import miss_picture
from mmec.evaluation.recordings import Recording, recordings
from mmec.geometry import Box
from mmec.media.sources import frames, is_photo
from mmec.pipeline.pipeline import Look, Pipeline
from mmec.pointing.sampling import Strategy, sample_stamps
from mmec.regions import fan

_IN_FAN = 0.15
"""The least pointing likelihood that counts as inside the fan."""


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
        for together, recording in recordings(self._pipeline, cases):
            for case in together:
                try:
                    if isinstance(recording, InputError):
                        raise recording
                    yield self._run_case(case, recording, recording.key_frame(case))
                except InputError as error:
                    yield self._failed(case, error)

    def _failed(self, case: Case, error: InputError) -> Outcome:
        answers = dict.fromkeys(self._strategies, Answer())
        return Outcome(case, self._strategies[0], answers, (case.line.u1, case.line.u2), str(error))

    def _run_case(self, case: Case, recording: Recording, key: Snapshot | None) -> Outcome:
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
