"""Exact depth pictures of blocks, cans and balls on a table, by casting rays."""

from dataclasses import dataclass

import cv2
import numpy as np

from mmec.geometry import Box, Intrinsics
from mmec.media.stream import Frame
from mmec.regions.region import Region

LENS = Intrinsics.from_fov(480, 360, np.radians(65))
TABLE_M = 0.7


@dataclass
class Solid:
    """The world has x ahead of the camera, y to its left and z up from the floor."""

    shape: str
    center: tuple
    size: tuple
    yaw_deg: float = 0.0

    @property
    def axes(self):
        return cv2.Rodrigues(np.radians([0.0, 0.0, self.yaw_deg]))[0]

    def hit(self, eye, rays):
        """The multiple of each ray at which it enters, or infinity."""
        half = np.divide(self.size, 2)
        start, way = (eye - self.center) @ self.axes / half, rays @ self.axes / half + 1e-12
        round_axes = {"block": 0, "can": 2, "ball": 3}[self.shape]
        walls = np.array([(-1 - start) / way, (1 - start) / way])[..., round_axes:]
        enters = walls.min(axis=0).max(axis=-1, initial=0)
        leaves = walls.max(axis=0).min(axis=-1, initial=np.inf)
        if round_axes:
            start, way = start[:round_axes], way[..., :round_axes]
            a, b = (way**2).sum(axis=-1), way @ start
            root = np.sqrt(np.maximum(b**2 - a * (start @ start - 1), 0))
            enters, leaves = np.maximum(enters, (-b - root) / a), np.minimum(leaves, (root - b) / a)
        return np.where(enters < leaves, enters, np.inf)


def standing(shape, x, y, size, yaw_deg=0.0, on=TABLE_M):
    return Solid(shape, (x, y, on + size[2] / 2), size, yaw_deg)


TABLE = Solid("block", (1.2, 0, TABLE_M - 0.02), (0.8, 1.2, 0.04))
_ROOM = [TABLE, Solid("block", (0, 0, -1), (20, 20, 2)), Solid("block", (5, 0, 0), (2, 20, 20))]


class Tabletop:
    def __init__(self, *solids, pitch_deg=25, eye=(0, 0, 1.3), lens=LENS):
        down = np.radians(pitch_deg)
        ahead = np.array([np.cos(down), 0, -np.sin(down)])
        self.turn = np.array([(0, -1, 0), np.cross(ahead, (0, -1, 0)), ahead])
        self.eye = np.array(eye, float)
        rays = lens.ray_grid @ self.turn
        hits = np.array([each.hit(self.eye, rays) for each in (*solids, *_ROOM)])
        self.ids, depth = hits.argmin(axis=0), np.nan_to_num(hits.min(axis=0), posinf=0)
        image = np.zeros((*depth.shape, 3), np.uint8)
        self.frame = Frame(image, 0.0, depth.astype(np.float32), lens)

    def optical(self, point):
        return (point - self.eye) @ self.turn.T

    def world(self, point):
        return point @ self.turn + self.eye

    def region(self, number, bleed_px=0):
        mask = (self.ids == number).astype(np.uint8)
        mask = cv2.dilate(mask, np.ones((2 * bleed_px + 1,) * 2))
        x, y, width, height = cv2.boundingRect(mask)
        box = Box(x, y, x + width, y + height)
        return Region(box, box.center, mask=box.cut(mask) > 0)
