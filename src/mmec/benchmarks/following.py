"""Corrections while the camera moves: in simulated bags, and in photos under a warp."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from mmec.benchmarks.speed import Row
from mmec.dialog.robot import State
from mmec.errors import InputError
from mmec.evaluation.cases import Case
from mmec.evaluation.outcome import MAIN_IOU
from mmec.geometry import Array, Box, Intrinsics
from mmec.media.sources import frames, is_photo
from mmec.media.stream import Excerpt
from mmec.pipeline.local_robot import own
from mmec.pipeline.messages import Message
from mmec.pipeline.pipeline import Pipeline
from mmec.pipeline.playback import Playback
from mmec.pipeline.recording import Recording
from mmec.pointing.sampling import Strategy
from mmec.testing.warps import moved_box, turn_and_approach, write_bag

_FPS, _STILL_S, _MOVE_S = 5, 1.0, 1.5
_MAX_TURN_DEG, _MAX_ZOOM = 20.0, 4 / 3  # The zoom is half a metre's drive, from two metres away.
_TRIES = 3

Carry = Callable[[Box, float, float], Box | None]
"""Where the object in a box of one moment is at another; None if that is not known."""


@dataclass(frozen=True)
class _Trip:
    """The camera rests until `start_s`. `target` is the object's box at `target_s`."""

    path: Path
    start_s: float
    carry: Carry
    target: Box
    target_s: float


def chosen(cases: Sequence[Case], count: int) -> list[Case]:
    """The first correction on each of the first files."""
    corrections = {case.path: case for case in reversed(cases) if case.target}
    return list(corrections.values())[::-1][:count]


def following(pipeline: Pipeline, cases: Sequence[Case]) -> Iterator[Row]:
    """Bags must come from `mmec simulate --motion`. A still camera is the same bag, cut short."""
    counts: Counter[str] = Counter()
    for number, case in enumerate(cases):
        with TemporaryDirectory() as folder:
            warped = Path(folder) / "bag"
            trip = _warped(case, warped, number) if is_photo(case.path) else _simulated(case)
            counts += _tried(pipeline, case, trip)
    yield Row("confirmed before the camera moved", counts["confirmed"], "cases")
    for what in "the same object published", "another box published", "said to have gone":
        yield Row(f"  {what}", counts[what], "cases")
    for camera in "still", "moved":
        yield Row(f"{camera}: right first, of {len(cases)}", counts[f"{camera} 1"], "cases")
        within = sum(counts[f"{camera} {tries + 1}"] for tries in range(_TRIES))
        yield Row(f"{camera}: right within three", within, "cases")


def _tried(pipeline: Pipeline, case: Case, trip: _Trip) -> Counter[str]:
    whole = Recording(pipeline, trip.path, Excerpt())
    still = Recording(pipeline, trip.path, Excerpt(end_s=trip.start_s))
    words = (case.line.u1 or "", case.line.u2 or "")
    words = words if all(words) else pipeline.spoken_pair(whole)

    def is_target(box: Box, stamp_s: float) -> bool:
        target = trip.carry(trip.target, trip.target_s, stamp_s)
        return bool(target and box.iou(target) > MAIN_IOU)

    counts: Counter[str] = Counter()
    for camera, recording in ("still", still), ("moved", whole):
        # The person points, the camera moves, and only then do they speak.
        _, published = _converse(pipeline, recording, words, recording.stamps[-1], is_target)
        if published and is_target(Box(*published["box"]), published["stamp"]):
            counts[f"{camera} {published['tries']}"] += 1
    # The robot asks, the camera moves, and the person confirms whatever was shown.
    shown, published = _converse(pipeline, whole, words, 0, lambda *_: True)
    if shown and shown[1] <= trip.start_s and (now := trip.carry(*shown, whole.stamps[-1])):
        counts["confirmed"] += 1
        if published:
            same = (
                Box(*published["box"]).iou(trip.carry(*shown, published["stamp"]) or now) > MAIN_IOU
            )
            counts["the same object published" if same else "another box published"] += 1
        counts["said to have gone"] += not published
    return counts


def _converse(
    pipeline: Pipeline,
    recording: Recording,
    words: tuple[str, str],
    spoken_s: float,
    meant: Callable[[Box, float], bool],
) -> tuple[tuple[Box, float] | None, Message | None]:
    """The box last shown with its stamp, and the correction. Answers wait for the last frame."""
    messages: list[Message] = []
    recording.choices.clear()
    playback = Playback(
        pipeline, recording, Strategy(pipeline.preset.pointing.strategy), messages.append
    )
    dialog, shown = playback.dialog, None
    playback.wait(max(spoken_s, recording.clearest.onset_s if recording.clearest else 0))
    dialog.robot_chose(words[0])
    playback.say(words[1])
    for _ in range(_TRIES):
        playback.until(lambda: not dialog.busy and dialog.state is not State.AWAITING_POINTING)
        if not (question := dialog.question):
            break
        shown = question.region.box, own(question.sample).frame.stamp_s
        playback.wait(recording.stamps[-1] - playback.now_s)
        dialog.answer(question.id, meant(*shown))
    playback.until(lambda: not dialog.busy)
    return shown, next((each for each in messages if each["topic"] == "correction"), None)


def _simulated(case: Case) -> _Trip:
    file = case.path / "truth.jsonl"
    if not file.exists():
        raise InputError(f"{case.path} is no photo, and no bag of `mmec simulate --motion`.")
    truths = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]

    def boxes(stamp_s: float) -> dict[int, Box]:
        truth = min(truths, key=lambda each: abs(each["time"] - stamp_s))
        return {each["id"]: Box(*each["box"]) for each in truth["objects"] if each["box"]}

    def carry(box: Box, then_s: float, now_s: float) -> Box | None:
        fits = [key for key, true in boxes(then_s).items() if true.iou(box) > MAIN_IOU]
        return boxes(now_s).get(fits[0]) if fits else None

    places = [[each["center"] for each in truth["objects"]] for truth in truths]
    resting = [t["time"] for t, place in zip(truths, places, strict=True) if place == places[0]]
    return _Trip(case.path, resting[-1], carry, boxes(resting[-1])[0], resting[-1])


def _warped(case: Case, bag: Path, seed: int) -> _Trip:
    """A turn and an approach after which the target is still in the picture."""
    assert case.target
    image, rng = next(frames(case.path)).image, np.random.default_rng(seed)
    size = image.shape[1], image.shape[0]
    picture = Box(0, 0, *size)
    camera = Intrinsics.from_fov(*size, math.radians(65))
    for most in np.linspace(1, 0, 100):
        turn_deg = most * _MAX_TURN_DEG * rng.choice([-1, 1]) * rng.uniform(0.25, 1)
        zoom = _MAX_ZOOM ** (most * rng.uniform(-1, 1))
        last = moved_box(case.target, turn_and_approach(camera, turn_deg, zoom))
        if last.intersection(picture).area > 0.95 * last.area:
            break

    def warp(time_s: float) -> Array:
        share = min(max((time_s - _STILL_S) / _MOVE_S, 0), 1)
        return turn_and_approach(camera, share * turn_deg, zoom**share)

    def carry(box: Box, then_s: float, now_s: float) -> Box | None:
        moved = moved_box(box, warp(now_s) @ np.linalg.inv(warp(then_s)))
        return seen if (seen := moved.intersection(picture)).area > 0.5 * moved.area else None

    times = np.arange(0, 2 * _STILL_S + _MOVE_S, 1 / _FPS).tolist()
    write_bag(bag, ((t, cv2.warpPerspective(image, warp(t), size)) for t in times))
    return _Trip(bag, _STILL_S, carry, case.target, 0)
