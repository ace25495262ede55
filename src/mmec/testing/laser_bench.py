"""The laser's core with a camera and a detector round it, on a clock of its own and with no ROS."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image, Intrinsics, Point
from mmec.laser.head import Head
from mmec.laser.kinematics import View, camera_of, watch_pose
from mmec.laser.pointer import Pointer
from mmec.laser.settings import LaserSettings, SimSettings
from mmec.laser.sim import SimHead, Truth, render
from mmec.laser.watch import Watch, Word
from mmec.media.stream import Frame

TICK_S = 0.01
_FRAME_S = 1 / 30


def clutter(seed: int = 0, width: int = 640, height: int = 480) -> Image:
    """A made-up scene of coloured blocks."""
    random = np.random.default_rng(seed)
    image = np.full((height, width, 3), 130, np.uint8)
    for _ in range(120):
        x, y, w, h = random.integers((-20, -20, 8, 8), (width, height, 70, 70)).tolist()
        cv2.rectangle(image, (x, y), (x + w, y + h), random.integers(20, 220, 3).tolist(), -1)
    return cv2.GaussianBlur(image, (0, 0), 1.0)


class Sensor:
    """Adds a camera's noise, so that no two pictures in a row are the same."""

    def __init__(self) -> None:
        self._grain: deque[Array] = deque()

    def __call__(self, image: Image) -> Image:
        if not self._grain or self._grain[0].shape != image.shape:
            random = np.random.default_rng(0)
            self._grain = deque(random.integers(0, 7, (3, *image.shape), dtype=np.uint8))
        self._grain.rotate()
        return cv2.add(image, self._grain[0])


@dataclass
class Answer:
    asked_s: float
    success: bool | None = None
    text: str = ""


@dataclass
class Bench:
    """Runs a simulated head, or the real drivers in `head`. Any field may change during a run.

    `people` are true boxes, drawn as shadows on `scene`; a `detector` takes their place.
    The frames that it and `faces` get are chosen by the same `Watch` as in the graph.
    `pace` is called between ticks with the bench's time, and returns the next.
    """

    settings: LaserSettings = field(default_factory=lambda: LaserSettings(head="sim"))
    flaws: SimSettings = field(default_factory=SimSettings)
    scene: Image = field(default_factory=clutter)
    intrinsics: Intrinsics | None = None
    turns: int = 0
    head: Head | None = None
    people: list[Box] = field(default_factory=list)
    detector: Callable[[Image], list[Box]] | None = None
    faces: Callable[[Image, Box], list[Box]] = lambda image, dot: []
    detector_s: float = 0.08
    camera_s: float = 0.03
    clock_offset_s: float = 0.0
    camera: Callable[[Image], Image | None] = field(default_factory=Sensor)
    pace: Callable[[float], float] = lambda now: now + TICK_S
    now: float = 1000.0

    def __post_init__(self) -> None:
        self.sim = SimHead(self.settings, self.flaws)
        self.pointer = Pointer(self.head or Head(self.sim, self.sim), self.settings)
        self.lock = self.pointer.lock
        self.stamp_s = 0.0
        """Of the newest frame that has arrived."""
        self._shutter_s = self.now = self.pace(self.now)
        self._in_transit: deque[tuple[float, Frame]] = deque()
        self._truths: WeakKeyDictionary[Frame, list[Box]] = WeakKeyDictionary()
        self._unchecked: Frame | None = None
        self._report: tuple[float, Word] | None = None
        self._watch = Watch(self._find_people, lambda *seen: self.faces(*seen), self._send)

    @property
    def source_view(self) -> View:
        frame = Frame(self.scene, 0.0, intrinsics=self.intrinsics)
        return View(camera_of(frame, math.radians(self.settings.fov_deg)), np.eye(3))

    @property
    def dot(self) -> Array | None:
        """Where the simulated beam truly lands, as a direction in the scene."""
        view, dot = self.sim.truth
        return None if dot is None else view @ dot

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """True if `until` came true in time."""
        deadline = self.now + seconds
        while not until():
            if self.now >= deadline:
                return False
            self.step()
        return True

    def ask(self, pixel: Point, stamp_s: float | None = None) -> Answer:
        answer, reply = self._answer()
        self.pointer.point(self.stamp_s if stamp_s is None else stamp_s, pixel, reply)
        return answer

    def point(self, pixel: Point, stamp_s: float | None = None) -> Answer:
        answer = self.ask(pixel, stamp_s)
        self.run(20.0, lambda: answer.success is not None)
        return answer

    def calibrate(self) -> Answer:
        answer, reply = self._answer()
        self.pointer.calibrate(reply)
        self.run(60.0, lambda: answer.success is not None)
        return answer

    def rest(self) -> "Bench":
        """Switch off, and wait for a picture from the watch pose."""
        self.pointer.off()
        self.step()
        self.run(5.0, lambda: self.lock.picture and not self.pointer.busy)
        self.step()
        return self

    def step(self) -> None:
        self.now = self.pace(self.now)
        if self.now >= self._shutter_s:
            self._shutter_s = max(self._shutter_s + _FRAME_S, self.now)
            self._expose()
        while self._in_transit and self.now >= self._in_transit[0][0] + self.camera_s:
            _, frame = self._in_transit.popleft()
            self.lock.see(frame, self.now, self.now - frame.stamp_s)
            self.stamp_s, self._unchecked = frame.stamp_s, frame
        if self._report and self.now >= self._report[0] + self.detector_s:
            self.lock.note_people(self._report[1], self.now)
            self._report = None
        if self._unchecked and not self._report:
            frame, self._unchecked = self._unchecked, None
            self._watch.check(frame, self.pointer.needs, 0.0)
        self.pointer.tick(self.now)

    def _find_people(self, frame: Frame) -> list[Box]:
        return self.detector(frame.image) if self.detector else self._truths[frame]

    def _send(self, word: Word) -> None:
        self._report = self.now, word

    def _answer(self) -> tuple[Answer, Callable[[bool, str], None]]:
        answer = Answer(self.now)

        def reply(success: bool, text: str) -> None:
            answer.success, answer.text = success, text

        return answer, reply

    def _expose(self) -> None:
        truth = self.sim.truth
        if self.head and self.lock.rig.camera_turns:
            truth = Truth(
                watch_pose(self.settings).rotation.T @ self.head.mount.pose.rotation, None
            )
        scene = self.scene.copy() if self.people else self.scene
        for person in self.people:
            person.cut(scene)[:] //= 2
        source = Frame(scene, 0.0, intrinsics=self.intrinsics)
        image = self.camera(render(source, truth, math.radians(self.settings.fov_deg)).image)
        if image is not None:
            frame = Frame(
                image, self.now + self.clock_offset_s, None, self.intrinsics, turns=self.turns
            )
            self._truths[frame] = self._people_in_view(truth)
            self._in_transit.append((self.now, frame))

    def _people_in_view(self, truth: Truth) -> list[Box]:
        source = self.source_view
        picture = Box(0, 0, source.camera.width, source.camera.height)
        boxes = []
        for x1, y1, x2, y2 in self.people:
            rays = source.camera.rays(np.array([[x1, y1], [x2, y1], [x1, y2], [x2, y2]]))
            boxes.append(Box.around(source.camera.pixels(rays @ truth.view)).intersection(picture))
        return [box for box in boxes if box.area]
