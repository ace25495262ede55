"""Frames from a camera's messages, live and from a bag alike: the right 3D point, or a reason."""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mmec.errors import InputError, MmecError
from mmec.geometry import Array, Image, Intrinsics
from mmec.media.camera_info import decode_camera, same_shape
from mmec.media.depth import changes, register, thumbnail, without
from mmec.media.encodings import check_depth, decode_depth
from mmec.media.mount import Upright
from mmec.media.packets import Picture, header_of
from mmec.media.stream import Frame
from mmec.media.topics import CameraTopics, is_raw, is_rectified
from mmec.media.transforms import TransformError, TransformLate, TransformTree

_HISTORY_S = 2.0  # How far apart the stamps of depth and colour may be.
_ALL_KEPT = 4  # Older depth than this many messages is thinned, to bound the memory.
_THINNED_S = 0.2
_TOGETHER_S = 0.04  # Unsynchronised sensors differ by up to a frame.
_UNCHECKED_S = 0.1  # At most, where no picture shows what moved in between.
_LATE_S = 0.3  # With a smaller gap, a frame that has its own depth is never far.
_MOVING_SHARE = 0.2  # With more of the picture changed, the camera itself has moved.
_ALIGN = "Switch on the driver's aligned depth, or give the depth its camera_info and its tf."

Report = Callable[[str, str], None]
"""Takes a kind of fault and its message, which is empty once it is over."""


class _Stamped(NamedTuple):
    stamp_s: float
    value: Any


class Assembler:
    """One thread may feed it while another makes frames."""

    def __init__(
        self, topics: CameraTopics, tree: TransformTree, report: Report, turns: int | None = None
    ) -> None:
        self.topics = topics
        self.upright = Upright(turns)
        self.info: Any = None
        self.depth_info: Any = None
        self._tree, self._report = tree, report
        self._depths: tuple[_Stamped, ...] = ()
        self._thumbnails: deque[_Stamped] = deque(maxlen=256)

    def add_depth(self, message: Any) -> None:
        stamp_s = header_of(message)[0] / 1e9
        kept = [each for each in self._depths if 0 < stamp_s - each.stamp_s < _HISTORY_S]
        if len(kept) > _ALL_KEPT:
            before, oldest = kept[-_ALL_KEPT - 1 : -_ALL_KEPT + 1]
            if oldest.stamp_s - before.stamp_s < _THINNED_S:
                del kept[-_ALL_KEPT]
        self._depths = (*kept, _Stamped(stamp_s, message))

    def forget_depth(self) -> None:
        self._depths, self.depth_info = (), None

    def begin(self, picture: Picture, stamp_s: float) -> Frame:
        """Decode a picture. `complete` adds the rest, once its companions have had time to come."""
        image = picture.decode()
        if self.topics.depth:
            small = thumbnail(image)
            self._remember(picture.header_ns / 1e9, lambda: small)
        return Frame(image, stamp_s, frame_id=picture.frame_id, header_ns=picture.header_ns)

    def pass_over(self, picture: Picture) -> None:
        """A picture that makes no frame, but may tell whether old depth still holds."""
        if self.topics.depth:
            self._remember(picture.header_ns / 1e9, cache(lambda: thumbnail(picture.decode())))

    def lacks_depth(self, frame: Frame) -> bool:
        """Whether depth that fits the frame better may still come."""
        if not self.topics.depth:
            return False
        unknown = not self._depths or (self.topics.depth_info and not self.depth_info)
        # Later depth serves only once the picture of its moment has come too.
        since_s = frame.header_ns / 1e9 - _TOGETHER_S / 2
        return bool(unknown) or not any(
            since_s <= each.stamp_s <= self._pictured_s for each in self._depths
        )

    def depth_is_due(self, frame: Frame) -> bool:
        """Whether, at the depth's pace, its very next message is the one of this frame."""
        if len(depths := self._depths) < 2 or not self.lacks_depth(frame):
            return False
        next_s = 2 * depths[-1].stamp_s - depths[-2].stamp_s
        return abs(next_s - frame.header_ns / 1e9) < _TOGETHER_S / 2

    def tf_lag_s(self, frame: Frame) -> float:
        """How far tf is behind the frame."""
        try:
            self._pose(frame)
        except TransformLate as late:
            return late.lag_s
        except TransformError:
            pass
        return 0.0

    def complete(self, frame: Frame) -> Frame:
        """The frame with its camera, depth and pose, standing upright."""
        fault = ""
        try:
            if self.info is not None:
                camera, rectification = self._camera(frame.size, of_depth=False)
                frame = replace(frame, intrinsics=camera, rectification=rectification)
        except InputError as error:
            fault = str(error)
        with suppress(TransformError):
            root, pose = self._pose(frame)
            if root != frame.frame_id.lstrip("/"):
                frame = replace(frame, pose=pose @ frame.rectification, pose_frame=root)
        turns = self.upright.turns_for(frame.pose, frame.pose_frame)
        frame = replace(frame, up_is_known=self.upright.is_known)
        if self.topics.depth:
            try:
                if not frame.intrinsics:
                    raise InputError(fault or "The image has no camera_info.")
                frame, fault = self._with_depth(frame)
            except MmecError as error:
                fault = f"No 3D points. {error}"
            self._report("depth", fault)
        return frame.turned(turns)

    @property
    def _pictured_s(self) -> float:
        """Up to when depth can be checked against a picture."""
        return self._thumbnails[-1].stamp_s + _TOGETHER_S if self._thumbnails else math.inf

    def _pose(self, frame: Frame) -> tuple[str, Array]:
        root = self._tree.root(frame.frame_id)
        return root, self._tree.lookup(root, frame.frame_id, frame.header_ns / 1e9)

    def _camera(self, size: tuple[int, int], of_depth: bool) -> tuple[Intrinsics, Array]:
        info, rectified = self.info, is_rectified(self.topics.image)
        if of_depth:
            info, topic = self.depth_info or info, self.topics.depth
            rectified = is_rectified(topic) or (
                rectified and not (self.depth_info and is_raw(topic))
            )
        return decode_camera(info, size, rectified)

    def _remember(self, stamp_s: float, small: Callable[[], Image]) -> None:
        if self._thumbnails and stamp_s < self._thumbnails[-1].stamp_s - _HISTORY_S:
            self._thumbnails.clear()
        while self._thumbnails and self._thumbnails[0].stamp_s < stamp_s - 2 * _HISTORY_S:
            self._thumbnails.popleft()
        self._thumbnails.append(_Stamped(stamp_s, small))

    def _with_depth(self, frame: Frame) -> tuple[Frame, str]:
        """All that can be checked without decoding the depth is checked now."""
        stamp_s = frame.header_ns / 1e9
        if not (depths := self._depths):
            raise InputError(f"No depth has come on {self.topics.depth}.")
        depths = tuple(each for each in depths if each.stamp_s <= self._pictured_s) or depths
        depth_s, message = min(reversed(depths), key=lambda each: abs(each.stamp_s - stamp_s))
        size = check_depth(message)
        transform = self._depth_to_colour(frame, header_of(message)[1], depth_s)
        if size:
            self._depth_camera(frame, size)
        changed, fault = self._changes(frame, depth_s)

        def decode() -> Array | None:
            try:
                depth = self._fitted(frame, decode_depth(message), transform)
            except InputError as error:
                self._report("depth data", f"No 3D points. {error}")
                return None
            self._report("depth data", "")
            depth = depth if changed is None else without(depth, changed)
            return depth if depth.any() else None

        return replace(frame, depth=decode), fault

    def _depth_to_colour(self, frame: Frame, source: str, stamp_s: float) -> Array:
        if not (source and frame.frame_id):
            return np.eye(4)
        apart = f"The depth is in the frame '{source}', and the image in '{frame.frame_id}'."
        try:
            transform = self._tree.lookup(frame.frame_id, source, stamp_s)
        except TransformError as error:
            raise InputError(f"{apart} {_ALIGN}") from error
        if not (self.depth_info or _is_identity(transform)):
            raise InputError(f"{apart} {_ALIGN}")
        return transform

    def _depth_camera(self, frame: Frame, size: tuple[int, int]) -> tuple[Intrinsics, Array]:
        if not (self.depth_info or same_shape(size, frame.size)):
            raise InputError(
                f"The depth has {size[0]}x{size[1]} pixels, so it is not aligned with the image's "
                f"{frame.size[0]}x{frame.size[1]}. {_ALIGN}"
            )
        return self._camera(size, of_depth=True)

    def _fitted(self, frame: Frame, depth: Array, transform: Array) -> Array:
        assert frame.intrinsics
        size = depth.shape[1], depth.shape[0]
        camera, rectification = self._depth_camera(frame, size)
        transform = np.linalg.inv(frame.rectification) @ transform @ rectification
        probes = np.array([(0.1, 0.1), (0.9, 0.1), (0.5, 0.9)])
        seen = frame.intrinsics.pixels(camera.rays(probes * size)) / frame.size
        if _is_identity(transform) and np.allclose(seen, probes, atol=0.002):
            return depth
        return register(depth, camera, transform, frame.intrinsics)

    def _changes(self, frame: Frame, depth_s: float) -> tuple[Array | None, str]:
        """What has moved between the depth's moment and the picture's, and the warning for it."""
        gap_s = abs(frame.header_ns / 1e9 - depth_s)
        if gap_s <= _TOGETHER_S:
            return None, ""
        apart = f"The stamps of depth and image are {gap_s:.1f} s apart"
        cure = "Synchronise the driver's streams, or raise the depth's rate."
        before = [each for each in self._thumbnails if each.stamp_s <= depth_s + _TOGETHER_S]
        after = [each for each in self._thumbnails if each.stamp_s >= depth_s - _TOGETHER_S]
        if gap_s > (_HISTORY_S if before and after else _UNCHECKED_S):
            raise InputError(f"{apart}. {cure}")
        changed = changes(
            thumbnail(frame.image), [each.value() for each in before[-1:] + after[:1]]
        )
        if changed.mean() > _MOVING_SHARE:
            changed[:], apart = 1, f"{apart}, and the view has moved"
        worrying = gap_s > _LATE_S and changed.mean() > 0.002
        return changed, f"{apart}, so what moves has no 3D point. {cure}" if worrying else ""


def _is_identity(transform: Array) -> bool:
    return math.isclose(np.abs(transform - np.eye(4)).max(), 0, abs_tol=1e-3)
