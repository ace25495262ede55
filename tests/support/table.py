"""The demo's table, as a robot meets it: other gestures, a turning camera, objects that go."""

import math
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from mmec.geometry import Box, Intrinsics
from mmec.simulation.aims import at_point
from mmec.simulation.demo import demo_scene
from mmec.simulation.film import Film
from mmec.testing.warps import moved_box, turn_and_approach
from support.demo import CASE

BOXES = {each["name"]: Box(*each["box"]) for each in CASE["objects"]}
CAMERA = Intrinsics.from_fov(640, 480, math.radians(70))
scene = cache(demo_scene)


@cache
def picture(pointing_at=None, without=None, instead=None):
    """`instead` takes the place of the object that the table is `without`."""
    things = {thing.name: thing for thing in scene().things}
    staged = at_point(scene(), things[pointing_at].center) if pointing_at else scene()
    if instead:
        things[without] = things[instead].placed(*things[without].foot, 0)
    elif without:
        del things[without]
    film = Film(replace(staged, things=list(things.values())))
    return film.frame(staged.key_time_s if pointing_at else 0.0, depth=False).image


def turned(image, turn_deg):
    warp = turn_and_approach(CAMERA, turn_deg)
    return cv2.warpPerspective(image, warp, (640, 480), borderMode=cv2.BORDER_REPLICATE)


def box_of(name, turn_deg=0.0):
    return moved_box(BOXES[name], turn_and_approach(CAMERA, turn_deg))


def filmed(*shots, fps=10):
    """Each shot is (seconds, picture), and may go on with the turn at its start and at its end."""
    start_s = 0.0
    for seconds, image, *turns in shots:
        for step in range(round(seconds * fps)):
            turn_deg = np.interp(step / fps, [0, seconds], [(turns or [0])[0], (turns or [0])[-1]])
            yield start_s + step / fps, turned(image, turn_deg) if turn_deg else image
        start_s += seconds
