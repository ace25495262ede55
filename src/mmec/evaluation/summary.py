"""All figures of a run, as data. Only `timing` and `seconds_to_yes` differ between two runs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from mmec.evaluation.explanation import why
from mmec.evaluation.outcome import ENDINGS, IOUS, MAIN_IOU, TRIES, Guess, Outcome, Stage
from mmec.evaluation.rates import rate
from mmec.pointing.sampling import Strategy

Json = dict[str, Any]
NO_POINTING_TAG = "no-pointing"
SCORE_BINS = 5


def summarize(outcomes: Sequence[Outcome], preset: str, stride: int) -> Json:
    tagged: dict[str, list[Outcome]] = defaultdict(list)
    filed: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        filed[str(outcome.case.case_file)].append(outcome)
        for tag in set(outcome.case.tags):
            tagged[tag].append(outcome)
    return {
        "preset": preset,
        "main_strategy": outcomes[0].main,
        "stride": stride,
        "all": _group(outcomes),
        "case_files": {name: _group(group) for name, group in filed.items()},
        "tags": {tag: _group(tagged[tag]) for tag in sorted(tagged)},
        "pointing_reported": _pointing(outcomes),
        "calibration": _calibration(outcomes),
        "errors": list(dict.fromkeys(outcome.error for outcome in outcomes if outcome.error)),
        "cases": [_case(outcome) for outcome in outcomes],
        "timing": _timing(outcomes),
    }


def _rate(outcomes: Sequence[Outcome], right: Callable[..., bool], *arguments: Any) -> Json:
    return asdict(rate(((o.case.path, o.case.excerpt), right(o, *arguments)) for o in outcomes))


def _group(outcomes: Sequence[Outcome]) -> Json:
    # A case that could not be run is a miss, but mmec made no false correction in it.
    negatives = [o for o in outcomes if not (o.case.target or o.error)]
    lost = Counter(outcome.lost_by for outcome in outcomes)
    return {
        "cases": len(outcomes),
        "corrections": sum(bool(outcome.case.target) for outcome in outcomes),
        "strategies": {s: _strategy(outcomes, s) for s in Strategy if s in outcomes[0].answers},
        "false_corrections": _rate(negatives, lambda o: o.answers[o.main].label is not None),
        "lost_by": {stage: lost[stage] for stage in Stage},
        "conversation": _conversation([outcome for outcome in outcomes if outcome.case.target]),
    }


def _conversation(corrections: Sequence[Outcome]) -> Json:
    endings = Counter(outcome.ending for outcome in corrections)
    return {
        "confirmed": _rate(corrections, lambda o: o.ending == "confirmed"),
        "endings": {ending: endings[ending] for ending in ENDINGS},
        "turns": _spread([o.turns for o in corrections if o.turns is not None]),
        "seconds_to_yes": _spread(
            [o.seconds_to_yes for o in corrections if o.seconds_to_yes is not None]
        ),
    }


def _spread(values: Sequence[float]) -> Json | None:
    if not values:
        return None
    figures = np.mean(values), np.median(values), np.percentile(values, 95)
    return {k: round(float(v), 3) for k, v in zip(("mean", "median", "p95"), figures, strict=True)}


def _strategy(outcomes: Sequence[Outcome], strategy: Strategy) -> Json:
    corrections = [outcome for outcome in outcomes if outcome.case.target]

    def grid(cases: Sequence[Outcome], right: Callable[..., bool]) -> Json:
        return {str(i): {str(t): _rate(cases, right, strategy, i, t) for t in TRIES} for i in IOUS}

    return {
        "proposal_recall": {
            str(iou): _rate(corrections, lambda o, iou: o.answers[strategy].proposes(iou), iou)
            for iou in IOUS
        },
        "textual_accuracy": _rate(outcomes, Outcome.text_right, strategy),
        "roi_accuracy": grid(corrections, lambda o, s, iou, tries: o.answers[s].finds(iou, tries)),
        "complete_output_accuracy": grid(outcomes, Outcome.complete),
    }


def _pointing(outcomes: Sequence[Outcome]) -> Json:
    """Each recording counts once, however many cases it has."""
    result = {}
    for medium, photo in (("photos", True), ("videos_and_bags", False)):
        read = [o for o in outcomes if o.photo == photo and not o.error]
        groups = {
            "somebody_points": [o for o in read if o.case.target],
            "nobody_points": [o for o in read if NO_POINTING_TAG in o.case.tags],
        }
        result[medium] = {
            name: asdict(rate({(o.case.path, o.case.excerpt): o.pointing for o in group}.items()))
            for name, group in groups.items()
        }
    return result


def _calibration(outcomes: Sequence[Outcome]) -> list[Json]:
    """How often the first candidate is the target, by its score."""
    bins: dict[int, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        if guesses := _guesses(outcome):
            bins[min(int(guesses[0].score * SCORE_BINS), SCORE_BINS - 1)].append(outcome)
    return [
        {
            "scores": [number / SCORE_BINS, (number + 1) / SCORE_BINS],
            "mean_score": round(float(np.mean([_guesses(o)[0].score for o in group])), 4),
            "right": _rate(group, lambda o: o.answers[o.main].finds(MAIN_IOU, 1)),
        }
        for number, group in sorted(bins.items())
    ]


def _guesses(outcome: Outcome) -> list[Guess]:
    return outcome.answers[outcome.main].guesses.get(MAIN_IOU, [])


def _case(outcome: Outcome) -> Json:
    case = outcome.case
    return {
        "case_file": str(case.case_file),
        "number": case.number,
        "file": case.line.file,
        "excerpt": [case.line.start, case.line.end],
        "u1": outcome.words[0],
        "u2": outcome.words[1],
        "expected_label": case.line.label,
        "target_box": case.target,
        "tags": case.tags,
        "label": outcome.answers[outcome.main].label,
        "pointing": outcome.pointing,
        "candidates": [
            {"box": guess.box.rounded(), "score": round(guess.score, 3), "iou": round(guess.iou, 3)}
            for guess in _guesses(outcome)[: max(TRIES)]
        ],
        "ending": outcome.ending,
        "turns": outcome.turns,
        "seconds_to_yes": outcome.seconds_to_yes and round(outcome.seconds_to_yes, 3),
        "lost_by": outcome.lost_by,
        "why": why(outcome),
        "error": outcome.error,
    }


def _timing(outcomes: Sequence[Outcome]) -> Json:
    answered = [(o.photo, o.timing) for o in outcomes if _guesses(o)]
    seconds = {
        "language": [timing.language_s for _, timing in answered],
        "regions": [timing.regions_s for _, timing in answered],
        "photo": [timing.total_s for photo, timing in answered if photo],
    }
    filmed = {(o.case.path, o.case.excerpt): o.timing for o in outcomes if not (o.photo or o.error)}
    recorded_s = sum(timing.recording_s for timing in filmed.values())
    spent_s = sum(timing.total_s for timing in filmed.values())
    return {
        "latency_s": {name: _spread(values) for name, values in seconds.items() if values},
        "times_real_time": round(recorded_s / spent_s, 2) if spent_s else None,
    }
