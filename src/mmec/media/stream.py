"""What every source yields."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image, Intrinsics, Point
from mmec.media.mount import Mount, turn_axes, turn_camera, turn_picture


class _OnDemand:
    """A field that may be given a function, which is called when the field is first read."""

    def __get__(self, frame: object, _: object = None) -> Array | None:
        if frame is None:
            return None
        value = vars(frame)["_depth"]
        depth: Array | None = value() if callable(value) else value
        vars(frame)["_depth"] = depth
        return depth

    def __set__(self, frame: object, value: Array | Callable[[], Array | None] | None) -> None:
        vars(frame)["_depth"] = value


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture, standing upright. Its pixels and points are those of this upright view, and
    `mount` takes them to the camera's own.

    `depth` covers the same view, at any size: float32, in metres, 0 where unknown. `intrinsics`
    has the image's size. `pose` takes the view's points into `pose_frame`, the root of the tf tree.
    `header_ns` is the camera's own stamp, which tf goes by; in a bag, `stamp_s` is the recorder's.
    `turns` and `rectification` are explained at `Mount`. `up_is_known` says that the user or tf
    chose the turns, and so nobody's posture should.
    """

    image: Image
    stamp_s: float
    depth: _OnDemand = _OnDemand()
    intrinsics: Intrinsics | None = None
    frame_id: str = ""
    pose: Array | None = None
    pose_frame: str = ""
    header_ns: int = 0
    turns: int = 0
    up_is_known: bool = False
    rectification: Array = field(default_factory=lambda: np.eye(4))

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, in pixels."""
        return self.image.shape[1], self.image.shape[0]

    @property
    def mount(self) -> Mount:
        return Mount(self.size, self.turns, self.rectification)

    def turned(self, turns: int) -> "Frame":
        """The camera's own picture after `turns` quarter turns clockwise: 0 gives it as it came."""
        more = (turns - self.turns) % 4
        if not more:
            return self
        return replace(
            self,
            image=turn_picture(self.image, more),
            depth=lambda: None if self.depth is None else turn_picture(self.depth, more),
            intrinsics=self.intrinsics and turn_camera(self.intrinsics, more),
            pose=None if self.pose is None else self.pose @ turn_axes(more).T,
            turns=turns % 4,
        )

    def points(self, box: Box, mask: Array | None = None) -> Array:
        """The known points in `box`, (n, 3), under a bool `mask` that is stretched over it."""
        return self._known(box, mask)[1]

    def locate(
        self, pixel: Point, box: Box | None = None, mask: Array | None = None
    ) -> Array | None:
        """The point seen at `pixel`; None without depth there.

        Where depth has a hole, it is taken from the nearest parts of the object's `box` and `mask`.
        """
        if self.depth is None or self.intrinsics is None:
            return None
        reach = 2.5 * self.size[0] / self.depth.shape[1]
        depths = self.points(Box(*pixel, *pixel).grown(reach))[:, 2]
        if not len(depths) and box:
            pixels, points = self._known(box, mask)
            nearest = np.argsort(np.hypot(*(pixels - pixel).T))[: len(points) // 4 + 1]
            depths = points[nearest, 2]
        if not len(depths):
            return None
        point = self.intrinsics.unproject(pixel, float(np.median(depths)))
        return point if np.allclose(self.intrinsics.project(point), pixel, atol=1) else None

    def _known(self, box: Box, mask: Array | None) -> tuple[Array, Array]:
        """The pixels that have depth, and their points."""
        if self.depth is None or self.intrinsics is None:
            return np.empty((0, 2)), np.empty((0, 3))
        height, width = self.depth.shape
        scale = np.divide((width, height), self.size)
        x1, y1, x2, y2 = Box(*np.multiply(box, np.tile(scale, 2)).tolist()).rounded()
        x2, y2 = max(x2, x1 + 1), max(y2, y1 + 1)
        left, top = max(x1, 0), max(y1, 0)
        window = np.s_[top : max(y2, 0), left : max(x2, 0)]
        depth = self.depth[window]
        rays = self.intrinsics.resized(width, height).ray_grid[window]
        known = (depth > 0) & (rays[..., 2] > 0)
        if mask is not None and known.size:
            size = x2 - x1, y2 - y1
            under = cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
            known &= under[top - y1 :, left - x1 :][: len(known), : known.shape[1]] > 0
        rows, columns = np.nonzero(known)
        pixels = np.column_stack([columns + left + 0.5, rows + top + 0.5]) / scale
        return pixels, (rays[rows, columns] * depth[rows, columns, None]).astype(float)


@dataclass(frozen=True)
class Utterance:
    """What the person said. It arrives at `stamp_s`, on the same clock as the frames, and was
    spoken at `spoken_s`, where that is known."""

    text: str
    stamp_s: float
    spoken_s: float | None = None


@dataclass(frozen=True)
class RobotChoice:
    """What the user's stack chose for `command`. `box` is in the camera's own pixels, in the frame
    whose `stamp_s` is `seen_s`; without `seen_s`, in the newest."""

    stamp_s: float
    box: Box | None
    command: str = ""
    seen_s: float | None = None


Event = Frame | Utterance | RobotChoice


@dataclass(frozen=True)
class Excerpt:
    """Which part of a recording to read. Times count from its start.

    `image_topic` chooses among a bag's cameras. Without `with_depth`, frames carry none.
    `depth_topic` chooses among its depth streams. Frames beyond `rate_hz` are not decoded.
    `turns` is as in `Mount`; None takes it from tf, where the bag has that.
    """

    start_s: float = 0.0
    end_s: float = float("inf")
    image_topic: str | None = None
    with_depth: bool = True
    depth_topic: str | None = None
    rate_hz: float = float("inf")
    turns: int | None = None


class Pace:
    """Lets frames through at no more than `rate_hz` on average."""

    def __init__(self, rate_hz: float) -> None:
        self._period_s = 1 / rate_hz
        self._due_s = -float("inf")

    def admits(self, stamp_s: float) -> bool:
        if stamp_s < self._due_s - 0.25 * self._period_s:  # A recorder's stamps jitter.
            return False
        self._due_s = max(self._due_s, stamp_s) + self._period_s
        return True
