"""Writes a standard rosbag2: MCAP, with its chunks compressed by zstd."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from mmec.geometry import Array, Intrinsics

START_NS = 1_700_000_000 * 10**9
FRAME_ID = "camera_optical_frame"
_STORE = get_typestore(Stores.ROS2_JAZZY)


class BagWriter:
    """Times are in seconds from the bag's start. Get one from `open_bag`."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._connections: dict[str, Connection] = {}

    def image(self, time_s: float, jpeg: Array) -> None:
        message = _message(
            "sensor_msgs/msg/CompressedImage",
            header=_header(time_s),
            format="bgr8; jpeg compressed bgr8",
            data=jpeg,
        )
        self._write("/camera/image_raw/compressed", time_s, message)

    def depth(self, time_s: float, millimetres: Array) -> None:
        message = _message(
            "sensor_msgs/msg/Image",
            header=_header(time_s),
            height=millimetres.shape[0],
            width=millimetres.shape[1],
            encoding="16UC1",
            is_bigendian=0,
            step=2 * millimetres.shape[1],
            data=millimetres.astype("<u2").ravel().view(np.uint8),
        )
        self._write("/camera/depth", time_s, message)

    def camera_info(self, time_s: float, lens: Intrinsics) -> None:
        whole = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
        message = _message(
            "sensor_msgs/msg/CameraInfo",
            header=_header(time_s),
            height=lens.height,
            width=lens.width,
            distortion_model="plumb_bob",
            d=np.zeros(5),
            k=lens.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=(lens.matrix @ np.eye(3, 4)).ravel(),
            binning_x=0,
            binning_y=0,
            roi=_message("sensor_msgs/msg/RegionOfInterest", **whole),
        )
        self._write("/camera/camera_info", time_s, message)

    def utterance(self, time_s: float, text: str) -> None:
        self._write("/utterance", time_s, _message("std_msgs/msg/String", data=text))

    def _write(self, topic: str, time_s: float, message: Any) -> None:
        kind = message.__msgtype__
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=_STORE)
        data = _STORE.serialize_cdr(message, kind)
        self._writer.write(self._connections[topic], _nanoseconds(time_s), data)


@contextmanager
def open_bag(folder: Path) -> Iterator[BagWriter]:
    writer = Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        yield BagWriter(writer)


def _message(kind: str, **fields: Any) -> Any:
    return _STORE.types[kind](**fields)


def _nanoseconds(time_s: float) -> int:
    return START_NS + round(time_s * 1e9)


def _header(time_s: float) -> Any:
    sec, nanosec = divmod(_nanoseconds(time_s), 10**9)
    stamp = _message("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
    return _message("std_msgs/msg/Header", stamp=stamp, frame_id=FRAME_ID)
