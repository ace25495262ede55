"""Between ROS messages and plain values."""

import math
from functools import partial

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, CompressedImage, RegionOfInterest
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from mmec.geometry import Array, Box, Intrinsics
from mmec.media.camera_info import decode_camera, info_fields
from mmec.media.encodings import decode_depth, decode_image, encode_jpeg
from mmec.media.mount import Mount, turn_axes
from mmec.media.packets import header_of
from mmec.media.stream import Frame


def seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def time_message(stamp_s: float) -> Time:
    sec, nanosec = divmod(round(stamp_s * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def image_message(header: Header, pixels: Array) -> ImageMessage:
    """A BGR picture as `bgr8`, or depth in metres as `32FC1`."""
    height, width = pixels.shape[:2]
    message = ImageMessage(header=header, height=height, width=width)
    message.encoding = "bgr8" if pixels.dtype == np.uint8 else "32FC1"
    message.step = pixels[0].nbytes
    message.data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))  # Assigning is far slower.
    return message


def jpeg_message(header: Header, image: Array) -> CompressedImage:
    message = CompressedImage(header=header, format="jpeg")
    message.data.frombytes(encode_jpeg(image))
    return message


def frame_header(frame: Frame) -> Header:
    """The header that the frame came with."""
    sec, nanosec = divmod(frame.header_ns, 10**9)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame.frame_id)


def info_message(
    header: Header, size: tuple[int, int], camera: Intrinsics | None, mount: Mount | None = None
) -> CameraInfo:
    """For a raw image. R and P hold the `mount`, so that `frame_from` restores that.

    K is zero, as ROS has it, for a camera that is not calibrated.
    """
    fields = info_fields(size, camera, mount.matrix if mount else None)
    return CameraInfo(header=header, **fields | {"d": fields["d"].tolist()})


def mount_of(info: CameraInfo) -> Mount:
    """The mount that `info_message` was given."""
    size, turns = (info.width, info.height), round(math.atan2(info.r[1], info.r[0]) * 2 / math.pi)
    matrix = decode_camera(info, size)[1] if info.k[0] else turn_axes(turns).T
    return Mount(size, turns % 4, matrix @ turn_axes(turns))


def frame_from(image: ImageMessage, depth: ImageMessage, info: CameraInfo) -> Frame:
    """A frame that another node of mmec sent on. `depth` may be empty."""
    header_ns, frame_id = header_of(image)
    mount = mount_of(info)
    return Frame(
        decode_image(image),
        header_ns / 1e9,
        partial(decode_depth, depth) if depth.width else None,
        decode_camera(info, mount.size)[0] if info.k[0] else None,
        frame_id,
        header_ns=header_ns,
        turns=mount.turns,
        rectification=mount.rectification,
    )


def roi_message(box: Box) -> RegionOfInterest:
    x1, y1, x2, y2 = box.rounded()
    return RegionOfInterest(x_offset=x1, y_offset=y1, width=x2 - x1, height=y2 - y1)


def roi_box(roi: RegionOfInterest) -> Box:
    return Box(roi.x_offset, roi.y_offset, roi.x_offset + roi.width, roi.y_offset + roi.height)
