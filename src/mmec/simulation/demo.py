"""The bundled demo: "forky" is a toy, and a fork lies nearby. In the end the toy has moved.

The toy is far enough from the person, and from the picture's edge, for the laser to light it.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mmec.geometry import Intrinsics, unit
from mmec.simulation.actor import Actor, random_manner
from mmec.simulation.body import make_body
from mmec.simulation.camera import Camera
from mmec.simulation.clothes import HAIRS, TROUSERS, Outfit, dress
from mmec.simulation.film import Film
from mmec.simulation.recorder import record
from mmec.simulation.renderer import Light
from mmec.simulation.room import Surface, make_room
from mmec.simulation.scene import Scene
from mmec.simulation.script import Script
from mmec.simulation.settings import RecordingSettings
from mmec.simulation.things import OwnShapes

SETTINGS = RecordingSettings(fps=20, depth_every=10, jpeg_quality=80)
SCRIPT = Script("point at forky", "no, I meant this one", 2.0, "forky", ["misleading-name"])
TABLE = Surface("table", 0.35, 1.6, 0.75, 1.3, 0.85)
THINGS = (  # name, colour, x, y and yaw; the target comes first
    ("toy figure", "purple", 0.53, 1.6, -20),
    ("fork", "gray", 0.2, 1.28, 15),
    ("mug", "red", -0.12, 1.42, 0),
    ("bowl", "blue", 0.1, 1.68, 0),
)
MOVED = (0.68, 1.3, TABLE.z, -15)  # the toy's next x, y and z, and how far it turns


def demo_scene() -> Scene:
    rng, shapes = np.random.default_rng(11), OwnShapes()
    room = make_room(TABLE, rng)
    things = [
        shapes.make(name, rng, color).placed(x, y, TABLE.z, yaw)
        for name, color, x, y, yaw in THINGS
    ]
    board = room.sideboard
    things.append(shapes.make("plant", rng).placed(board.x + 0.55, board.y, board.z, 0))
    body = make_body(1.7, gender=0.0, age=0.75, muscle=0.4, weight=0.55)
    outfit = Outfit("medium", HAIRS[0], 0.015, (0.2, 0.45, 0.48), TROUSERS[0], True, False)
    manner = replace(
        random_manner(rng),
        side="L",
        start_s=0.5,
        rise_s=0.6,
        hold_s=1.7,
        stretch=0.99,
        roll=0.55,
        eye_error=np.array([0.0, 0.0, 0.0]),
        finger_error=np.array([0.0, 0.0, -0.03]),
    )
    place, heading = np.array([-0.8, 1.66, 0.0]), np.array([0.8, -0.55, 0.0])
    clothed, goal = dress(body, outfit, rng), things[0].center
    actor = Actor(body, clothed, place, heading, "standing", "pointing", goal, manner)
    lens = Intrinsics.from_fov(640, 480, np.radians(70))
    camera = Camera.looking_at(lens, np.array([0, 0, 1.35]), np.array([0, 1.8, 1.1]))
    light = Light(unit(np.array([0.45, -0.8, 0.9])), np.full(3, 0.55), np.array([0.7, 0.68, 0.66]))
    return Scene(room, things, actor, None, camera, light, noise=0.8, tags=["demo", "pointing"])


def record_demo(out: Path) -> dict[str, Any]:
    """Write the bag `out/bag`, and return its case."""
    scene = demo_scene()
    later = replace(scene, things=[scene.things[0].placed(*MOVED), *scene.things[1:]])
    shot = Film(later).shot(0)
    case = record(out / "bag", Film(scene), SCRIPT, SETTINGS, sequel=(shot, SCRIPT.u1))
    return case | {"moved_box": shot.seen[0].box}
