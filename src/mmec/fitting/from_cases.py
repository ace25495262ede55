"""The ranker, fitted to a user's own cases from the shipped weights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from mmec.errors import InputError
from mmec.evaluation.cases import Case, load_cases
from mmec.evaluation.key_frames import read_key_frames
from mmec.fitting.eyes import Eyes, evidence
from mmec.fitting.trials import Trial, figures, refitted
from mmec.media.sources import frames, is_photo, read
from mmec.media.stream import Frame, Utterance
from mmec.pointing.gesture import Gesture
from mmec.pointing.settings import PointingSettings
from mmec.regions.weights import Weights

_PULL = 10.0  # Ten cases move the weights a little, and hundreds decide them.
_STEADY_S, _STEADY_HANDS = 0.2, 0.4
_WITH_WORDS_S = 1.0  # Gestures this near the words count as equally near.
_FOLDS = 10


def run(case_files: Sequence[Path], eyes: Eyes) -> tuple[Weights, dict[str, dict[str, int]]]:
    """The figures are the shipped weights', and those of fits that leave each case's source out."""
    corrections = {_moment(case): case for case in load_cases(case_files) if case.target}
    sources: dict[str, list[Trial]] = defaultdict(list)
    for number, case in enumerate(tqdm(corrections.values(), "Looking at cases")):
        tags = (tag for tag in case.tags if tag.startswith("source:"))
        sources[next(tags, str(number % _FOLDS))].append(_trial(case, eyes))
    trials, shipped = [each for own in sources.values() for each in own], Weights.load()
    if not any(trial.right.any() for trial in trials):
        raise InputError(
            "No case can be learned from: that takes a target_box, somebody who points, and a "
            "proposal for that box. `mmec eval` tells which is missing."
        )
    held_out = []
    for own in sources.values():
        rest = [each for other in sources.values() if other is not own for each in other]
        weights = refitted(shipped, rest, _PULL)
        held_out += [trial.outcome(weights) for trial in own]
    report = {"shipped": [trial.outcome(shipped) for trial in trials], "fitted": held_out}
    return refitted(shipped, trials, _PULL), {name: figures(each) for name, each in report.items()}


def _moment(case: Case) -> object:
    """Cases that differ only in their words are one."""
    return case.path.resolve(), case.excerpt, case.target


def _trial(case: Case, eyes: Eyes) -> Trial:
    assert case.target
    best = max(_steady(case, eyes), key=lambda each: each[0], default=None)
    if not best:
        return Trial(None, case.target)
    _, frame, gesture = best
    target, number = case.target, case.line.key_frame
    if number is not None:
        keys = read_key_frames(case.path, case.line.image_topic, [number])
        target = keys[number].carry(target, frame.turned(0).image) if keys else target
    return Trial(evidence(eyes.look(frame, gesture), frame, gesture), frame.mount.view_box(target))


def _steady(case: Case, eyes: Eyes) -> Iterator[tuple[tuple[float, ...], Frame, Gesture]]:
    """Each frame's gesture, after its merit: it has come to rest, goes with the correction's words,
    has depth, and scores high. A bag may hold other gestures too, such as that of the command."""
    spoken_s = _spoken_s(case)
    eyes.tracker.reset()
    anchor: tuple[float, Gesture] | None = None
    for frame in frames(case.path, replace(case.excerpt, with_depth=True)):
        if gesture := next(iter(eyes.tracker.update(frame)), None):
            if not anchor or gesture.hands_apart(anchor[1]) > _STEADY_HANDS:
                anchor = frame.stamp_s, gesture
            held = (
                frame.stamp_s - anchor[0] >= _STEADY_S
                and gesture.score >= PointingSettings.min_score
            )
            apart = 0 if spoken_s is None else abs(frame.stamp_s - spoken_s) // _WITH_WORDS_S
            yield (held, -apart, held and frame.depth is not None, gesture.score), frame, gesture


def _spoken_s(case: Case) -> float | None:
    """When the correction was said, if the recording holds it."""
    if is_photo(case.path):
        return None
    for event in read(case.path, replace(case.excerpt, rate_hz=0.1)):
        if isinstance(event, Utterance) and event.text.strip() == case.line.u2:
            return event.stamp_s if event.spoken_s is None else event.spoken_s
    return None
