"""Runs cases through the dialog. Cases on the same recording share its vision work."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmec.dialog.robot import State
from mmec.errors import InputError
from mmec.evaluation.cases import Case
from mmec.evaluation.key_frames import Snapshot, read_key_frames
from mmec.evaluation.outcome import IOUS, MAIN_IOU, Answer, Guess, Outcome, Timing
from mmec.evaluation.pictures import miss_picture
from mmec.geometry import Box, angle_between
from mmec.media.sources import is_photo
from mmec.media.stream import Frame
from mmec.pipeline.local_robot import FrameSample, own
from mmec.pipeline.pipeline import Pipeline, result_of
from mmec.pipeline.playback import Playback
from mmec.pipeline.recording import Recording
from mmec.pointing.gesture import Gesture
from mmec.pointing.sampling import Strategy
from mmec.regions import fan

_IN_FAN = 0.15
"""The least pointing likelihood that counts as inside the fan."""
_ANSWER_S = 1.0
"""The scripted person's time from a question to the answer."""


class _Trial:
    """One case with one strategy, up to the robot's first question."""

    def __init__(
        self,
        pipeline: Pipeline,
        recording: Recording,
        case: Case,
        key: Snapshot | None,
        words: tuple[str, str],
        strategy: Strategy,
    ) -> None:
        self._recording, self._case, self._key, self._words = recording, case, key, words
        self.playback = Playback(pipeline, recording, strategy)
        self.playback.correct(*words)
        robot = self.playback.robot
        belief = next(iter(robot.beliefs), None)
        self.hold = next((h for h in recording.holds if belief and h.id == belief.hold_id), None)
        self.samples = [own(each) for each in belief.samples] if belief else []
        self.held = bool(self.hold)
        # Proposals are judged even where the words were not taken for a correction.
        if not belief and case.target and (hold := recording.clearest):
            self.hold, self.samples = hold, [own(each) for each in robot.pointed_at(hold.id)]
            # With objects to offer, only a gesture that did not go with the words leaves no belief.
            self.held = not any(sample.regions for sample in self.samples)
        found = recording.pointed(self.hold, strategy) if self.hold else []
        self.regions_s = sum(each.seconds for each in found)

    def target_in(self, frame: Frame) -> Box | None:
        """In the frame's upright view."""
        target = self._case.target and frame.mount.view_box(self._case.target)
        return self._key.carry(target, frame.image) if self._key and target else target

    def answer(self) -> Answer:
        targets = [self.target_in(each.frame) for each in self.samples]

        def overlap(box: Box, index: int) -> float:
            return box.iou(target) if (target := targets[index]) else 0.0

        proposal_ious = [
            max((overlap(region.box, index) for region in sample.regions), default=0.0)
            for index, sample in enumerate(self.samples)
        ]
        guesses = {}
        for iou in IOUS:
            result = result_of(self.playback, self._recording, *self._words, iou)
            mounts = [each.frame.mount for each in result.samples]
            guesses[iou] = [
                Guess(c.box, c.score, overlap(mounts[c.frame].view_box(c.box), c.frame))
                for c in result.candidates
            ]
        return Answer(result.label, proposal_ious, guesses if result.samples else {})

    def converse(self, outcome: Outcome) -> Outcome:
        """A scripted person says no until the target is shown, and then yes."""
        playback, dialog, turns = self.playback, self.playback.dialog, 1
        while question := dialog.question:
            target = self.target_in(own(question.sample).frame)
            playback.wait(_ANSWER_S)
            dialog.answer(question.id, bool(target and question.region.box.iou(target) > MAIN_IOU))
            turns += 1
            playback.until(lambda: not dialog.busy and dialog.state is not State.AWAITING_POINTING)
        ending = dialog.outcome.name.lower() if turns > 1 else "no_question"
        if ending != "confirmed":
            return replace(outcome, ending=ending)
        seconds = playback.now_s - playback.heard_s + self.regions_s + outcome.timing.language_s
        return replace(outcome, ending=ending, turns=turns, seconds_to_yes=seconds)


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
            first = cases[0]
            recording = Recording(self._pipeline, first.path, first.excerpt, stride=self._stride)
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

    def _run_case(self, case: Case, recording: Recording, key: Snapshot | None) -> Outcome:
        pipeline, line, main = self._pipeline, case.line, self._strategies[0]
        words = (line.u1, line.u2) if line.u1 and line.u2 else pipeline.spoken_pair(recording)
        trial = _Trial(pipeline, recording, case, key, words, main)
        language_s, answers = trial.playback.robot.language_s, {main: trial.answer()}
        for other in self._strategies[1:]:
            same = is_photo(case.path)  # It has one frame.
            answers[other] = (
                answers[main]
                if same
                else _Trial(pipeline, recording, case, key, words, other).answer()
            )
        duration_s = recording.stamps[-1] - case.excerpt.start_s
        outcome = Outcome(
            case,
            main,
            answers,
            words,
            photo=is_photo(case.path),
            pointing=recording.pointing,
            held=trial.held,
            timing=Timing(duration_s, recording.tracking_s, trial.regions_s, language_s),
        )
        shown = trial.samples[(len(trial.samples) - 1) // 2] if trial.samples else None
        target = trial.target_in(shown.frame) if shown else case.target
        if shown and shown.gesture and target:
            off_ray = angle_between(
                shown.gesture.ray, np.subtract(target.center, shown.gesture.tip)
            )
            in_fan = self._in_fan(shown, shown.gesture, target)
            outcome = replace(outcome, in_fan=in_fan, off_ray_deg=math.degrees(off_ray))
        if self._pictures:
            frame = shown.frame if shown else recording.frame_at(0)
            key = key if key and not shown else Snapshot.of(frame.image)
            boxes = [
                frame.mount.view_box(g.box) for g in answers[main].guesses.get(MAIN_IOU, [])[:3]
            ]
            outcome = replace(
                outcome, picture=miss_picture(key, shown.gesture if shown else None, boxes, target)
            )
        return trial.converse(outcome)

    def _in_fan(self, sample: FrameSample, gesture: Gesture, target: Box) -> bool:
        if self._pipeline.preset.regions.hard_fan:
            return bool(fan.in_hard_fan(gesture, fan.box_points(target), sample.frame.size).any())
        return fan.box_likelihood(gesture, target) > _IN_FAN
