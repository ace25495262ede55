"""Records scenes as bags, with their ground truth as evaluation cases."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from mmec.geometry import Box
from mmec.media.bag_writer import BagWriter, open_bag
from mmec.media.stream import Utterance
from mmec.simulation import aims
from mmec.simulation.actor import Action
from mmec.simulation.camera import Sensor
from mmec.simulation.film import Film, Shot, frame_times
from mmec.simulation.layout import random_stage
from mmec.simulation.motions import random_timeline
from mmec.simulation.scene import Scene
from mmec.simulation.script import ANSWER_DELAY_S, FIRST_S, Choice, Script, random_script
from mmec.simulation.settings import RecordingSettings
from mmec.simulation.things import Catalog, OwnShapes
from mmec.simulation.truth import case_truth, frame_truth, gesture_truths, outcome_truth

WITHOUT_CORRECTION: tuple[Action, ...] = ("reaching", "waving", "pointing", "resting")
TAIL_S = 0.2
PAUSE_S = 0.5
"""Between the correction and a motion, and between that and the yes."""


def random_film(
    seed: int,
    number: int,
    motion: str = "still",
    catalog: Catalog | None = None,
    robot_choice: bool = False,
    *,
    aim: str = "object",
    varied: bool = False,
) -> tuple[Film, Script, Generator]:
    """Case `number` of a seed, whatever came before it. Every fifth is no correction.

    The room and the two utterances do not depend on `motion`. The generator is for `record`.
    """
    rng, apart = np.random.default_rng([seed, number]), np.random.default_rng([seed, number, 1])
    corrects = number % 5 != 4
    action = "pointing" if corrects else WITHOUT_CORRECTION[number // 5 % len(WITHOUT_CORRECTION)]
    scene = random_stage(rng, catalog or OwnShapes(), action, varied=varied).scene
    script = random_script(scene, corrects, rng)
    if corrects and aim != "object":
        scene, script = _aimed(aim, scene, script, apart)
    if motion != "still":
        scene = replace(scene, tags=[*scene.tags, motion])
    asked_s = max(scene.actor.end_s - scene.actor.manner.rise_s, script.u2_s)
    film = Film(scene, random_timeline(motion, scene, asked_s + PAUSE_S, apart, catalog))
    if corrects and motion != "still":
        yes_s = max(asked_s + ANSWER_DELAY_S, film.timeline.end_s + PAUSE_S)
        script = replace(script, answers=(Utterance("yes", yes_s),))
    if robot_choice and (others := sorted(film.shot(0).seen.keys() - {0})):
        script = replace(
            script, choices=(Choice(2 * FIRST_S, int(apart.choice(others)), script.u1),)
        )
    return film, script, rng


def record_random(
    out: Path,
    seed: int,
    number: int,
    catalog: Catalog,
    settings: RecordingSettings,
    **plot: Any,
) -> dict[str, Any]:
    """`plot` holds the options of `random_film`."""
    film, script, rng = random_film(seed, number, catalog=catalog, **plot)
    return record(out / f"bag_{number:04}", film, script, settings, rng)


def record(
    folder: Path,
    film: Film,
    script: Script,
    settings: RecordingSettings,
    rng: Generator | None = None,
    sequel: tuple[Shot, str] | None = None,
) -> dict[str, Any]:
    """Write the bag `folder`, and return its case. A `sequel` is one more shot, and a line.

    If the film has a timeline or the script has answers, frames go on past the last word, and
    `truth.jsonl` in the folder has a line for each.
    """
    scene = film.scene
    sensor = Sensor(scene.camera.intrinsics, scene.noise, rng or np.random.default_rng(0))
    depth_rng = np.random.default_rng(0)
    quality = [cv2.IMWRITE_JPEG_QUALITY, settings.jpeg_quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    eventful = bool(film.timeline.end_s or script.answers)
    last_word_s = script.utterances[-1].stamp_s
    duration_s = max(scene.actor.end_s, script.u2_s, film.timeline.end_s)
    duration_s = max(duration_s, last_word_s if eventful else 0) + TAIL_S
    unsaid: list[Utterance | Choice] = [*script.utterances, *script.choices]
    unsaid.sort(key=lambda event: event.stamp_s)

    def shoot(time_s: float, shot: Shot, with_depth: bool) -> None:
        if settings.tf:
            turn = Rotation.from_matrix(shot.camera.rotation.T)
            bag.camera_pose(time_s, shot.camera.position, turn.as_quat())
        bag.camera_info(time_s, scene.camera.intrinsics)
        if with_depth and settings.depth:
            bag.depth(time_s, scene.measure(shot.view, depth_rng))
        bag.image(time_s, cv2.imencode(".jpg", sensor.expose(shot.view.image), quality)[1])

    times, truths, before = frame_times(duration_s, settings.fps), [], None
    with open_bag(folder) as bag:
        for number, time_s in enumerate(times):
            while unsaid and unsaid[0].stamp_s <= time_s:
                _say(bag, unsaid.pop(0), film, times)
            shot = film.shot(time_s)
            # Readers pair a frame with the last depth, which must not be of another view.
            layout = shot.camera.place, shot.things, shot.passed
            shoot(time_s, shot, number % settings.depth_every == 0 or layout != before)
            before = layout
            if eventful:
                truths.append({"frame": number, "time": round(time_s, 6), **frame_truth(shot)})
        for event in unsaid:
            _say(bag, event, film, times)
        if sequel:
            later_s = max(duration_s, last_word_s) + 1
            shoot(later_s, sequel[0], True)
            bag.utterance(later_s + 1, sequel[1])
    case = {"file": folder.name, **case_truth(film, script, settings.fps)}
    if {"spot", "two-objects", "second-pointer"} & set(scene.tags):
        case["gestures"] = gesture_truths(film)
    if eventful:
        lines = "".join(json.dumps(truth) + "\n" for truth in truths)
        (folder / "truth.jsonl").write_text(lines, encoding="utf-8")
        case |= outcome_truth(film.shot(times[-1]), script) | {"last_frame": len(times) - 1}
    return case


def write_cases(out: Path, cases: Iterable[dict[str, Any]]) -> Path:
    """Each line is written as its bag is finished, so an interrupted run is still of use."""
    path = out / "cases.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for case in cases:
            print(json.dumps(case), file=file, flush=True)
    return path


def _aimed(aim: str, scene: Scene, script: Script, rng: Generator) -> tuple[Scene, Script]:
    """One of `settings.AIMS`, with words that go with it."""
    if aim == "spot":
        spot = aims.random_spot(scene, rng, on_floor=rng.random() < 0.3)
        scene, where = aims.at_point(scene, spot), "table" if spot[2] else "floor"
        u1 = f"put the {scene.things[0].name} on the shelf"
        script = Script(u1, "no, over there", script.u2_s, None, [f"spot-on-{where}"])
    else:
        other = scene.things[aims.random_other(scene, rng)]
        scene = aims.then_at(scene, other.center, 0.3 if rng.random() < 0.5 else None)
        u2_s = sum(scene.actor.later[0].manner.hold) / 2
        script = Script(script.u1, "no, this one and that one", u2_s, script.label, script.tags[:1])
    return replace(scene, tags=[*scene.tags, aim]), script


def _say(bag: BagWriter, event: Utterance | Choice, film: Film, times: list[float]) -> None:
    if isinstance(event, Utterance):
        bag.utterance(event.stamp_s, event.text)
    else:
        seen_s = max((time_s for time_s in times if time_s < event.stamp_s), default=0.0)
        chosen = film.shot(seen_s).seen.get(event.id)
        box = chosen.box if chosen else Box(0, 0, 0, 0)
        bag.robot_choice(event.stamp_s, seen_s, box, event.command)
