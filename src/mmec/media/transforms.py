"""The tf tree over time, from `/tf` and `/tf_static`. It interpolates, and never extrapolates."""

import math
import threading
from bisect import bisect_left, insort
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import cv2
import numpy as np

from mmec.errors import MmecError
from mmec.geometry import Array

HISTORY_S = 30.0
_MAX_FRAMES = 512
_MIN_STEP_S = 0.01  # Samples are thinned to this, which bounds their number.
_MAX_GAP_S = 2.0  # Across a longer silence, what the joint did is unknown.
_SAME_S = 1e-5  # Stamps are float seconds, which keep about a microsecond.
_STAMP = itemgetter(0)

_Sample = tuple[float, ...]
"""The stamp, then x, y, z, then the quaternion's x, y, z, w."""


class TransformError(MmecError):
    """A tf frame that is unknown or unconnected, or a time that tf does not cover."""


class TransformLate(TransformError):
    """tf has not reached that time yet: asking again shortly may help."""

    def __init__(self, what: str, lag_s: float) -> None:
        super().__init__(f"{what} ends {lag_s:.3f} s before the image.")
        self.lag_s = lag_s


@dataclass
class _Link:
    parent: str
    static: bool
    samples: list[_Sample] = field(default_factory=list)


class TransformTree:
    """Keeps the last `HISTORY_S` of each link. Any thread may call it."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._lock = threading.Lock()

    def add_message(self, message: Any, static: bool) -> None:
        """Take in a `tf2_msgs/TFMessage`."""
        for each in message.transforms:
            t, q, stamp = each.transform.translation, each.transform.rotation, each.header.stamp
            stamp_s = None if static else stamp.sec + stamp.nanosec * 1e-9
            pose = t.x, t.y, t.z, q.x, q.y, q.z, q.w
            self.add(each.header.frame_id, each.child_frame_id, stamp_s, pose)

    def add(self, parent: str, child: str, stamp_s: float | None, pose: tuple[float, ...]) -> None:
        """`pose` is the child's in the parent: x, y, z and a quaternion. No stamp means always."""
        parent, child = parent.lstrip("/"), child.lstrip("/")
        valid = math.isfinite(sum(pose)) and abs(math.hypot(*pose[3:]) - 1) < 0.1
        if not (valid and parent and child):
            return
        with self._lock:
            if child in self._ancestry(parent):
                return
            link = self._links.pop(child, None)
            if not link or link.parent != parent or link.static or stamp_s is None:
                link = _Link(parent, static=stamp_s is None)
            self._links[child] = link
            _insert(link.samples, (stamp_s or 0.0, *pose))
            if len(self._links) > _MAX_FRAMES:  # The moving link that was silent the longest goes.
                del self._links[min(self._links, key=lambda name: self._links[name].static)]

    def root(self, frame: str) -> str:
        """The top of the tree that holds `frame`: itself, if tf does not know it."""
        with self._lock:
            return self._ancestry(frame.lstrip("/"))[-1]

    def lookup(self, target: str, source: str, stamp_s: float) -> Array:
        """The 4x4 transform that takes points in `source` to `target`, at that time."""
        target, source = target.lstrip("/"), source.lstrip("/")
        with self._lock:
            up, down = self._ancestry(source), self._ancestry(target)
            shared = next((frame for frame in up if frame in down), None)
            if shared is None:
                raise TransformError(self._why_apart(target, source))
            transform = np.eye(4)
            for frame in up[: up.index(shared)]:
                transform = self._pose(frame, stamp_s) @ transform
            for frame in reversed(down[: down.index(shared)]):
                transform = np.linalg.inv(self._pose(frame, stamp_s)) @ transform
            return transform

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame]
        while link := self._links.get(frames[-1]):
            frames.append(link.parent)
        return frames

    def _why_apart(self, target: str, source: str) -> str:
        known = {*self._links, *(link.parent for link in self._links.values())}
        if not known:
            return f"There is no transform from '{source}' to '{target}': tf has sent nothing."
        for frame in (target, source):
            if frame not in known:
                return f"tf has no frame '{frame}'. Its frames: {', '.join(sorted(known)[:40])}."
        return f"tf does not connect '{source}' with '{target}'."

    def _pose(self, child: str, stamp_s: float) -> Array:
        link = self._links[child]
        samples = link.samples
        index = bisect_left(samples, stamp_s - _SAME_S, key=_STAMP)
        if link.static:
            return pose_matrix(samples[0][1:])
        what = f"The transform from '{link.parent}' to '{child}'"
        if index == len(samples):
            raise TransformLate(what, stamp_s - samples[-1][0])
        after = samples[index]
        if after[0] - stamp_s < _SAME_S:
            return pose_matrix(after[1:])
        if index == 0:
            raise TransformError(f"{what} begins {after[0] - stamp_s:.3f} s after the image.")
        before = samples[index - 1]
        gap_s = after[0] - before[0]
        if gap_s > _MAX_GAP_S and not np.allclose(before[1:], after[1:], atol=1e-3):
            raise TransformError(f"{what} was silent for {gap_s:.1f} s around the image.")
        share = (stamp_s - before[0]) / gap_s
        return _between(pose_matrix(before[1:]), pose_matrix(after[1:]), share)


def pose_matrix(pose: tuple[float, ...]) -> Array:
    """x, y, z and the quaternion's x, y, z, w, as a 4x4 transform."""
    axis, sine = np.array(pose[3:6], float), math.hypot(*pose[3:6])
    matrix = np.eye(4)
    matrix[:3, :3] = cv2.Rodrigues(axis * 2 * math.atan2(sine, pose[6]) / (sine or 1))[0]
    matrix[:3, 3] = pose[:3]
    return matrix


def pose_values(matrix: Array) -> tuple[float, ...]:
    """The inverse of `pose_matrix`."""
    turn = cv2.Rodrigues(np.array(matrix[:3, :3], float))[0].ravel()
    angle = math.hypot(*turn)
    axis = turn * math.sin(angle / 2) / (angle or 1)
    return (*map(float, matrix[:3, 3]), *axis.tolist(), math.cos(angle / 2))


def _between(first: Array, second: Array, share: float) -> Array:
    turn = cv2.Rodrigues(first[:3, :3].T @ second[:3, :3])[0]
    result: Array = first + share * (second - first)
    result[:3, :3] = first[:3, :3] @ cv2.Rodrigues(turn * share)[0]
    return result


def _insert(samples: list[_Sample], sample: _Sample) -> None:
    if samples and sample[0] < samples[-1][0] - _MAX_GAP_S:  # A bag has looped.
        samples.clear()
    index = bisect_left(samples, sample[0], key=_STAMP)
    if index < len(samples) and samples[index][0] - sample[0] < _MIN_STEP_S:
        return
    if index == len(samples) > 1 and samples[-1][0] - samples[-2][0] < _MIN_STEP_S:
        samples.pop()
    insort(samples, sample, key=_STAMP)
    del samples[: max(bisect_left(samples, samples[-1][0] - HISTORY_S, key=_STAMP) - 1, 0)]
