"""A moving camera, made from still pictures."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image, Intrinsics
from mmec.media.bag_writer import open_bag
from mmec.media.stream import RobotChoice, Utterance

SWAY_S, _SWAY_DEG = 6.0, 8.0


def turn_and_approach(camera: Intrinsics, turn_deg: float, zoom: float = 1.0) -> Array:
    """The homography for a turn to the left, and a drive towards a scene that is flat."""
    turn = cv2.Rodrigues(np.array([0, math.radians(turn_deg), 0]))[0]
    homography: Array = (
        camera.matrix @ np.diag([zoom, zoom, 1]) @ turn @ np.linalg.inv(camera.matrix)
    )
    return homography


def swayed(image: Image, time_s: float) -> tuple[Image, Array]:
    """The picture from a camera that turns to and fro, and its homography."""
    height, width = image.shape[:2]
    camera = Intrinsics.from_fov(width, height, math.radians(70))
    warp = turn_and_approach(camera, _SWAY_DEG * math.sin(2 * math.pi * time_s / SWAY_S))
    return cv2.warpPerspective(image, warp, (width, height), borderMode=cv2.BORDER_REPLICATE), warp


def moved_box(box: Box, homography: Array) -> Box:
    corners = np.array(box, float)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    return Box.around(cv2.perspectiveTransform(corners[None], homography)[0])


def write_bag(
    folder: Path,
    pictures: Iterable[tuple[float, Image]],
    said: Sequence[Utterance | RobotChoice] = (),
) -> None:
    """`pictures` come with their times, in order."""
    with open_bag(folder) as bag:
        for time_s, image in pictures:
            bag.image(time_s, cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 92])[1])
        for each in said:
            if isinstance(each, Utterance):
                bag.utterance(
                    each.stamp_s, each.text, each.stamp_s - (each.spoken_s or each.stamp_s)
                )
            else:
                box = each.box or Box(0, 0, 0, 0)
                bag.robot_choice(each.stamp_s, each.seen_s or each.stamp_s, box, each.command)
