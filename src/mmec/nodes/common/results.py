"""Objects for other programs: in the camera's own image, and in the tf frame that they want."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import PointStamped, Pose, Quaternion, Vector3
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from mmec.geometry import Array, transformed
from mmec.media.mount import Mount
from mmec.media.transforms import TransformError, TransformLate, TransformTree
from mmec.msg import Object
from mmec.nodes.common.base import STEADY
from mmec.nodes.common.convert import roi_message
from mmec.nodes.common.domain_messages import point_message
from mmec.nodes.common.health import health
from mmec.nodes.common.tf_input import transforms
from mmec.regions.region import Region

_LATE_S = 0.5  # How long a result waits for its transform.


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """`matrix` leads from a picture's view to the frame of `header`; None if that is not known."""

    header: Header
    mount: Mount
    matrix: Array | None

    def object(self, region: Region, score: float = 0.0) -> Object:
        roi = roi_message(self.mount.own_box(region.box))
        message = Object(id=region.id, description=region.description, roi=roi, score=float(score))
        size = max(roi.width, 1), max(roi.height, 1)
        mask = self.mount.own_picture(
            region.mask_of_size(*size[:: -1 if self.mount.turns % 2 else 1])
        )
        message.mask = CompressedImage(header=self.header, format="png")
        message.mask.data.frombytes(cv2.imencode(".png", mask.astype(np.uint8) * 255)[1].tobytes())
        if region.cuboid and self.matrix is not None:
            solid = region.cuboid.transformed(self.matrix)
            turn = Quaternion(**dict(zip("xyzw", solid.quaternion.tolist(), strict=True)))
            message.pose = Pose(position=point_message(solid.center), orientation=turn)
            message.size = Vector3(**dict(zip("xyz", solid.size.tolist(), strict=True)))
            message.has_pose = True
        return message

    def point_fields(self, point: Array | None) -> dict[str, Any]:
        moved = None if point is None or self.matrix is None else transformed(self.matrix, point)
        stamped = PointStamped(header=self.header, point=point_message(moved))
        return {"header": self.header, "has_point": moved is not None, "point": stamped}


class TargetFrame:
    """Without a transform at the image's own stamp, a result has no 3D part, and says why."""

    def __init__(self, node: Node, target: str) -> None:
        self._node, self._target = node, target
        self._tree = transforms(node) if target else TransformTree()
        self._waiting: deque[tuple[float, Header, Mount, Callable[[Viewpoint], None]]] = deque()
        self._timer = node.create_timer(0.02, self._retry, clock=STEADY, autostart=False)
        self._fault = ""

    def when_known(self, header: Header, mount: Mount, use: Callable[[Viewpoint], None]) -> None:
        """Results keep their order."""
        self._waiting.append((time.monotonic() + _LATE_S, header, mount, use))
        self._retry()

    def now(self, header: Header, mount: Mount) -> Viewpoint:
        """For a thread that may wait."""
        deadline_s = time.monotonic() + _LATE_S
        while not (viewpoint := self._viewpoint(header, mount, deadline_s)):
            time.sleep(0.02)
        return viewpoint

    def _retry(self) -> None:
        while self._waiting:
            deadline_s, header, mount, use = self._waiting[0]
            if not (viewpoint := self._viewpoint(header, mount, deadline_s)):
                self._timer.reset()
                return
            self._waiting.popleft()
            use(viewpoint)
        self._timer.cancel()

    def _viewpoint(self, header: Header, mount: Mount, deadline_s: float) -> Viewpoint | None:
        stamp_ns = header.stamp.sec * 10**9 + header.stamp.nanosec
        try:
            matrix = mount.matrix_to(self._target, header.frame_id, stamp_ns, self._tree)
        except TransformError as error:
            if isinstance(error, TransformLate) and time.monotonic() < deadline_s:
                return None
            self._report(f"No 3D result in {self._target}: {error}")
            return Viewpoint(header, mount, None)
        self._report("")
        return Viewpoint(
            Header(stamp=header.stamp, frame_id=self._target or header.frame_id), mount, matrix
        )

    def _report(self, fault: str) -> None:
        if fault and not self._fault:
            self._node.get_logger().warning(fault)
        self._fault = fault
        health(self._node).fault("target_frame", fault)
