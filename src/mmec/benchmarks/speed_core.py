"""The core's speed, through the Python API."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from mmec.benchmarks.speed import Row, timed, typical, vga_frames
from mmec.benchmarks.speed_baselines import Stock, mediapipe_s
from mmec.evaluation.cases import Case
from mmec.pipeline.pipeline import Pipeline
from mmec.pointing.tracker import Tracker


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
    """What `mmec eval` does for each case with the default strategy."""
    _ = pipeline.tracker, pipeline.finder, pipeline.corrector
    spent_s = sum(timed(partial(pipeline.correct, c.path, c.line.u1, c.line.u2)) for c in clips)
    recorded_s = sum(pipeline.watch(clip.path).duration_s for clip in clips)
    yield Row("a correction on a clip", spent_s / len(clips), "s", recorded_s / len(clips))
