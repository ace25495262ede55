"""A film's ground truth, as the keys of a case and of a frame."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from mmec.geometry import Array
from mmec.simulation.film import Film, Shot
from mmec.simulation.script import Script


def frame_truth(shot: Shot) -> dict[str, Any]:
    objects = []
    for number, thing in shot.things.items():
        bounds, seen = thing.bounds.seen_by(shot.camera), shot.seen.get(number)
        objects.append(
            {
                "id": number,
                "name": thing.name,
                "box": seen.box if seen else None,
                "center": _rounded(bounds.center, 4),
                "quaternion": _rounded(Rotation.from_matrix(bounds.axes).as_quat(), 5),
                "size": _rounded(bounds.size, 4),
            }
        )
    return {"objects": objects}


def outcome_truth(last: Shot, script: Script) -> dict[str, Any]:
    if not script.label or 0 not in last.seen:
        return {"last_box": None, "last_point": None}
    point = last.camera.optical(last.things[0].center)
    return {"last_box": last.seen[0].box, "last_point": _rounded(point, 3)}


def case_truth(film: Film, script: Script, fps: int) -> dict[str, Any]:
    key_frame = round(film.scene.key_time_s * fps)
    shot = film.shot(key_frame / fps)
    scene, things = replace(film.scene, camera=shot.camera), shot.seen.values()
    target_point = scene.camera.optical(shot.things[0].center)
    landmarks = scene.landmarks(key_frame / fps)
    tags = ["bag", "simulated", *scene.tags, *script.tags]
    return {
        "u1": script.u1,
        "u2": script.u2,
        "label": script.label,
        "target_box": shot.seen[0].box if script.label else None,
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


def gesture_truths(film: Film) -> list[dict[str, Any]]:
    """Of each pointing gesture: whose it is, when it is held, and what it is aimed at."""
    scene, truths = film.scene, []
    for number, person in enumerate(filter(None, (scene.actor, scene.bystander))):
        for gesture in person.gestures if person.action == "pointing" else ():
            shot = film.shot(sum(gesture.manner.hold) / 2)
            aimed = (i for i, thing in shot.things.items() if (thing.center == gesture.goal).all())
            seen = shot.seen.get(next(aimed, -1))
            truths.append(
                {
                    "person": number,
                    "hold": _rounded(np.array(gesture.manner.hold), 3),
                    "point": _rounded(shot.camera.optical(gesture.goal), 3),
                    "pixel": _rounded(shot.camera.pixels(gesture.goal), 1),
                    "box": seen.box if seen else None,
                }
            )
    return truths
