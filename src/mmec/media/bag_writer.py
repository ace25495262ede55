"""Writes a standard rosbag2: MCAP, with its chunks compressed by zstd."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from ament_index_python import get_package_share_path
from rosbags.interfaces import Connection, Nodetype
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from mmec.geometry import Array, Box, Intrinsics
from mmec.media.camera_info import info_fields

START_NS = 1_700_000_000 * 10**9
FRAME_ID, WORLD_FRAME_ID = "camera_optical_frame", "odom"
_STORE = get_typestore(Stores.ROS2_JAZZY)


class BagWriter:
    """Times are in seconds from the bag's start. Get one from `open_bag`."""

    def __init__(self, writer: Writer, start_ns: int, frame_id: str) -> None:
        self._writer, self._start_ns, self._frame_id = writer, start_ns, frame_id
        self._connections: dict[str, Connection] = {}

    def image(self, time_s: float, jpeg: Array) -> None:
        message = _message(
            "sensor_msgs/msg/CompressedImage",
            header=self._header(time_s),
            format="bgr8; jpeg compressed bgr8",
            data=jpeg,
        )
        self._write("/camera/image_raw/compressed", time_s, message)

    def depth(self, time_s: float, millimetres: Array) -> None:
        message = _message(
            "sensor_msgs/msg/Image",
            header=self._header(time_s),
            height=millimetres.shape[0],
            width=millimetres.shape[1],
            encoding="16UC1",
            is_bigendian=0,
            step=2 * millimetres.shape[1],
            data=millimetres.astype("<u2").ravel().view(np.uint8),
        )
        self._write("/camera/depth", time_s, message)

    def camera_info(self, time_s: float, lens: Intrinsics) -> None:
        message = _message(
            "sensor_msgs/msg/CameraInfo",
            header=self._header(time_s),
            **info_fields((lens.width, lens.height), lens),
            binning_x=0,
            binning_y=0,
            roi=_roi(0, 0, 0, 0),
        )
        self._write("/camera/camera_info", time_s, message)

    def utterance(self, time_s: float, text: str, age_s: float = 0.0) -> None:
        """Words that were spoken `age_s` before they came are written with that stamp."""
        if age_s:
            kind, header = _learn_type("mmec/msg/Utterance"), self._header(time_s - age_s)
            stamped = _message(kind, header=header, text=text, is_final=True)
            self._write("/utterance_stamped", time_s, stamped)
        else:
            self._write("/utterance", time_s, _message("std_msgs/msg/String", data=text))

    def speech(self, time_s: float, text: str) -> None:
        self._write("/speech", time_s, _message("std_msgs/msg/String", data=text))

    def camera_pose(
        self, time_s: float, position: Array, quaternion: Array, world: str = WORLD_FRAME_ID
    ) -> None:
        """Of the optical frame in the world. The quaternion is x, y, z, w."""
        pose = _message(
            "geometry_msgs/msg/Transform",
            translation=_STORE.types["geometry_msgs/msg/Vector3"](*position),
            rotation=_STORE.types["geometry_msgs/msg/Quaternion"](*quaternion),
        )
        stamped = _message(
            "geometry_msgs/msg/TransformStamped",
            header=self._header(time_s, world),
            child_frame_id=self._frame_id,
            transform=pose,
        )
        self._write("/tf", time_s, _message("tf2_msgs/msg/TFMessage", transforms=[stamped]))

    def robot_choice(self, time_s: float, seen_s: float, box: Box, command: str) -> None:
        """`box` lies in the frame of `seen_s`."""
        x1, y1, x2, y2 = box.rounded()
        message = _blank(_learn_type("mmec/msg/Reference"))
        message.header, message.command = self._header(seen_s), command
        message.roi = _roi(x1, y1, x2 - x1, y2 - y1)
        self._write("/robot_choice", time_s, message)

    def _write(self, topic: str, time_s: float, message: Any) -> None:
        kind = message.__msgtype__
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=_STORE)
        data = _STORE.serialize_cdr(message, kind)
        self._writer.write(self._connections[topic], self._nanoseconds(time_s), data)

    def _nanoseconds(self, time_s: float) -> int:
        return self._start_ns + round(time_s * 1e9)

    def _header(self, time_s: float, frame_id: str = "") -> Any:
        sec, nanosec = divmod(self._nanoseconds(time_s), 10**9)
        stamp = _message("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
        return _message("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id or self._frame_id)


@contextmanager
def open_bag(
    folder: Path, start_ns: int = START_NS, frame_id: str = FRAME_ID
) -> Iterator[BagWriter]:
    writer = Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        yield BagWriter(writer, start_ns, frame_id)


def _message(kind: str, **fields: Any) -> Any:
    return _STORE.types[kind](**fields)


def _roi(x: int, y: int, width: int, height: int) -> Any:
    place = {"x_offset": x, "y_offset": y, "height": height, "width": width}
    return _message("sensor_msgs/msg/RegionOfInterest", **place, do_rectify=False)


def _learn_type(kind: str) -> str:
    """Teach rosbags one of mmec's messages, from the definition that is installed with it."""
    if kind not in _STORE.types:
        text = (get_package_share_path("mmec") / f"{kind.removeprefix('mmec/')}.msg").read_text()
        _STORE.register(get_types_from_msg(text, kind))
        for _, (node, detail) in _STORE.fielddefs[kind][1]:
            inner = detail[0] if node in (Nodetype.ARRAY, Nodetype.SEQUENCE) else (node, detail)
            if inner[0] == Nodetype.NAME:
                _learn_type(str(inner[1]))
    return kind


def _blank(kind: str) -> Any:
    """A message of zeros and empty lists."""
    fields: dict[str, Any] = {}
    for name, (node, detail) in _STORE.fielddefs[kind][1]:
        if node == Nodetype.BASE:
            fields[name] = "" if detail[0] == "string" else 0
        else:
            fields[name] = _blank(str(detail)) if node == Nodetype.NAME else []
    return _message(kind, **fields)
