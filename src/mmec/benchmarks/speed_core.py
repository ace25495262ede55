"""The core's speed, through the Python API."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import mean

from mmec.benchmarks.speed import Row, timed, typical, vga_frames
from mmec.benchmarks.speed_baselines import Stock, mediapipe_s
from mmec.evaluation.cases import Case
from mmec.evaluation.outcome import MAIN_IOU
from mmec.evaluation.runner import Evaluator
from mmec.pipeline.pipeline import Pipeline
from mmec.pointing.sampling import Strategy
from mmec.pointing.tracker import Tracker
from mmec.runtime.settings import RuntimeSettings


def tracking(pipeline: Pipeline, clips: Sequence[Case]) -> Iterator[Row]:
    tracker = Tracker(pipeline.preset.pointing, threads=1)
    own_s = other_s = count = 0.0
    for clip in clips:
        frames = vga_frames(clip.path)
        tracker.reset()
        own_s += sum(timed(partial(tracker.update, each), time.process_time) for each in frames)
        other_s += (mediapipe_s([frame.image for frame in frames]) or 0) * len(frames)
        count += len(frames)
    yield Row("tracking: CPU a frame", 1e3 * own_s / count, "ms", 1e3 * other_s / count or None)
    yield Row("tracking on one core", count / own_s, "frames/s")


def photos(pipeline: Pipeline, cases: Sequence[Case], stock: Stock) -> Iterator[Row]:
    jobs = [partial(pipeline.correct, case.path, case.line.u1, case.line.u2) for case in cases]
    yield Row("a correction on a photo", typical(jobs), "s", typical([stock.correct] * 2))


def recordings(pipeline: Pipeline, clips: Sequence[Case]) -> Iterator[Row]:
    """`mmec eval` with the default strategy alone, once its models have loaded."""
    pipeline.correct(clips[0].path, clips[0].line.u1, clips[0].line.u2)
    evaluator = Evaluator(pipeline, [Strategy(pipeline.preset.pointing.strategy)], 1, False)
    began_s = time.perf_counter()
    recorded_s = sum(outcome.timing.recording_s for outcome in evaluator.run(clips))
    spent_s = time.perf_counter() - began_s
    yield Row("evaluating a recording", spent_s / len(clips), "s", recorded_s / len(clips))


def parity(pipeline: Pipeline, cases: Sequence[Case]) -> Iterator[Row]:
    """How often the first box is that of the same pipeline in float32, at IoU 0.5."""
    reference = Pipeline(pipeline.preset, RuntimeSettings(device="torch"))
    strategy = Strategy(pipeline.preset.pointing.strategy)
    own, true = (
        [
            outcome.answers[strategy].guesses.get(MAIN_IOU, [])
            for outcome in Evaluator(each, [strategy], 1, False).run(cases)
        ]
        for each in (pipeline, reference)
    )
    same = [
        bool(a and a[0].box.iou(b[0].box) > MAIN_IOU) for a, b in zip(own, true, strict=True) if b
    ]
    yield Row(f"the same first box as in float32, of {len(same)}", 100 * mean(same or [0]), "%")
