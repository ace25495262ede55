"""Records scenes as bags, with their ground truth as evaluation cases."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from mmec.geometry import Array
from mmec.simulation.actor import Action
from mmec.simulation.bag import open_bag
from mmec.simulation.camera import Sensor
from mmec.simulation.layout import random_stage
from mmec.simulation.renderer import View
from mmec.simulation.scene import Stage, seen_things
from mmec.simulation.script import Script, random_script
from mmec.simulation.settings import RecordingSettings
from mmec.simulation.things import Catalog

WITHOUT_CORRECTION: tuple[Action, ...] = ("reaching", "waving", "pointing", "resting")
TAIL_S = 0.2


def record_random(
    out: Path, seed: int, number: int, catalog: Catalog, settings: RecordingSettings
) -> dict[str, Any]:
    """Record case `number` of a seed, whatever came before it. Every fifth is no correction."""
    rng = np.random.default_rng([seed, number])
    corrects = number % 5 != 4
    action = "pointing" if corrects else WITHOUT_CORRECTION[number // 5 % len(WITHOUT_CORRECTION)]
    stage = random_stage(rng, catalog, action)
    script = random_script(stage.scene, corrects, rng)
    return record(out / f"bag_{number:04}", stage, script, settings, rng)


def record(
    folder: Path,
    stage: Stage,
    script: Script,
    settings: RecordingSettings,
    rng: Generator,
    sequel: tuple[View, str] | None = None,
) -> dict[str, Any]:
    """Write the bag `folder`, and return its case. A `sequel` is one more view, and a line."""
    scene, unsaid = stage.scene, script.utterances
    sensor = Sensor(scene.camera.intrinsics, scene.noise, rng)
    quality = [cv2.IMWRITE_JPEG_QUALITY, settings.jpeg_quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    duration_s = max(scene.actor.manner.end_s, script.u2_s) + TAIL_S

    def shoot(time_s: float, view: View, with_depth: bool) -> None:
        bag.camera_info(time_s, scene.camera.intrinsics)
        if with_depth:
            bag.depth(time_s, sensor.measure(view.depth_m))
        bag.image(time_s, cv2.imencode(".jpg", sensor.expose(view.image), quality)[1])

    with open_bag(folder) as bag:
        for number in range(math.ceil(duration_s * settings.fps)):
            time_s = number / settings.fps
            while unsaid and unsaid[0].stamp_s <= time_s:
                bag.utterance(unsaid[0].stamp_s, unsaid.pop(0).text)
            shoot(time_s, stage.view(time_s), number % settings.depth_every == 0)
        for utterance in unsaid:
            bag.utterance(utterance.stamp_s, utterance.text)
        if sequel:
            later_s = max(duration_s, script.utterances[-1].stamp_s) + 1
            shoot(later_s, sequel[0], True)
            bag.utterance(later_s + 1, sequel[1])
    return {"file": folder.name, **_truth(stage, script, settings.fps)}


def write_cases(out: Path, cases: Iterable[dict[str, Any]]) -> Path:
    """Each line is written as its bag is finished, so an interrupted run is still of use."""
    path = out / "cases.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for case in cases:
            print(json.dumps(case), file=file, flush=True)
    return path


def _truth(stage: Stage, script: Script, fps: int) -> dict[str, Any]:
    scene = stage.scene
    key_frame = round(scene.key_time_s * fps)
    things = seen_things(scene, stage.view(key_frame / fps))
    target_point = scene.camera.optical(scene.things[0].center)
    landmarks = scene.landmarks(key_frame / fps)
    tags = ["bag", "simulated", *scene.tags, *script.tags]
    return {
        "u1": script.u1,
        "u2": script.u2,
        "label": script.label,
        "target_box": things[0].box if script.label else None,
        "tags": tags if scene.actor.action == "pointing" else [*tags, "no-pointing"],
        "key_frame": key_frame,
        "labels": "simulated",
        "source": "mmec simulate",
        "target_point": _rounded(target_point, 3) if script.label else None,
        "hold": None if scene.actor.action == "resting" else _rounded(scene.actor.manner.hold, 3),
        "landmarks": {name: _rounded(pixel, 1) for name, pixel in landmarks.items()},
        "objects": [{"name": one.name, "color": one.color, "box": one.box} for one in things],
    }


def _rounded(values: Array | tuple[float, ...], digits: int) -> list[float]:
    return [round(float(value), digits) for value in values]
