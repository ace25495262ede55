"""Between ROS messages and plain values."""

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, CompressedImage, RegionOfInterest
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from mmec.geometry import Array, Box, Intrinsics
from mmec.media.encodings import encode_jpeg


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


def info_message(header: Header, size: tuple[int, int], camera: Intrinsics | None) -> CameraInfo:
    """All zeros, as ROS has it, for a camera that is not calibrated."""
    message = CameraInfo(header=header, width=size[0], height=size[1])
    if camera:
        message.distortion_model = "plumb_bob"
        message.d = [0.0] * 5
        message.k = camera.matrix.ravel()
        message.r = np.eye(3).ravel()
        message.p = np.hstack([camera.matrix, np.zeros((3, 1))]).ravel()
    return message


def roi_message(box: Box) -> RegionOfInterest:
    x1, y1, x2, y2 = box.rounded()
    return RegionOfInterest(x_offset=x1, y_offset=y1, width=x2 - x1, height=y2 - y1)


def roi_box(roi: RegionOfInterest) -> Box:
    return Box(roi.x_offset, roi.y_offset, roi.x_offset + roi.width, roi.y_offset + roi.height)
