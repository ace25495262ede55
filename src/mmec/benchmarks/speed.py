"""What the speed benchmarks share: their rows, and the recordings that they run on."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from mmec.errors import InputError
from mmec.evaluation.cases import Case, load_cases
from mmec.geometry import Image
from mmec.media.settings import DEMO_FOLDER
from mmec.media.sources import frames, is_photo
from mmec.media.stream import Frame


@dataclass(frozen=True)
class Row:
    """`baseline` is the alternative's figure in the same run and unit, where less is better."""

    what: str
    value: float
    unit: str
    baseline: float | None = None


def demo_case() -> Case:
    return load_cases([DEMO_FOLDER / "cases.jsonl"])[0]


def key_frame(case: Case) -> Frame:
    return next(islice(frames(case.path), case.line.key_frame or 0, None))


def key_image(case: Case) -> Image:
    return key_frame(case).image


def spread(cases: Sequence[Case], photos: bool, count: int) -> list[Case]:
    """Up to `count` corrections on photos, or on clips, evenly spread over the case file."""
    fitting = {c.path: c for c in reversed(cases) if c.target and is_photo(c.path) == photos}
    if not fitting:
        raise InputError(f"The cases hold no correction on a {'photo' if photos else 'clip'}.")
    return list(fitting.values())[:: -max(len(fitting) // count, 1)][:count]


def vga_frames(path: Path) -> list[Frame]:
    """The first ten seconds at most, with as many pixels as 640x480."""
    result = []
    for frame in islice(frames(path), 300):
        scale = (640 * 480 / frame.size[0] / frame.size[1]) ** 0.5
        image = cv2.resize(frame.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        result.append(Frame(image, frame.stamp_s))
    return result


def timed(job: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    began = clock()
    job()
    return clock() - began


def typical(jobs: Sequence[Callable[[], object]]) -> float:
    """The median seconds of the jobs, after one run to warm up."""
    jobs[0]()
    return median(map(timed, jobs))


def noisy(image: Image) -> list[Image]:
    """A still scene, as a real sensor gives it."""
    noise = np.random.default_rng(0).normal(0, 3, (6, *image.shape))
    return list((image + noise).clip(0, 255).astype(np.uint8))
