"""ROS image messages as arrays. A message is anything with the fields of its `sensor_msgs` type."""

from typing import Any

import cv2
import numpy as np

from mmec.errors import InputError
from mmec.geometry import Array, Image, Intrinsics

MAX_PIXELS = 64_000_000

# Encoding: sample type, samples in a pixel, and the conversion to BGR.
_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "8UC1": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "8UC3": ("u1", 3, None),
    "8UC4": ("u1", 4, cv2.COLOR_BGRA2BGR),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
    "nv12": ("u1", 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": ("u1", 1, cv2.COLOR_YUV2BGR_NV21),
} | {
    f"{name}{bits}": (f"u{bits // 8}", channels, conversion)
    for bits in (8, 16)
    for name, channels, conversion in [
        ("bgr", 3, None),
        ("rgb", 3, cv2.COLOR_RGB2BGR),
        ("bgra", 4, cv2.COLOR_BGRA2BGR),
        ("rgba", 4, cv2.COLOR_RGBA2BGR),
        ("mono", 1, cv2.COLOR_GRAY2BGR),
        ("bayer_rggb", 1, cv2.COLOR_BayerRGGB2BGR),
        ("bayer_bggr", 1, cv2.COLOR_BayerBGGR2BGR),
        ("bayer_gbrg", 1, cv2.COLOR_BayerGBRG2BGR),
        ("bayer_grbg", 1, cv2.COLOR_BayerGRBG2BGR),
    ]
}
_DEPTH_ENCODINGS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
_COMPRESSED_DEPTH_HEADER = 12  # Bytes before the PNG: a format id and two float32 coefficients.


def decode_image(message: Any) -> Image:
    """The picture in an `Image` or a `CompressedImage`."""
    if hasattr(message, "format"):
        return decode_picture(message.data)
    if message.encoding not in _ENCODINGS:
        raise InputError(
            f"The image encoding '{message.encoding}' is not one of {', '.join(_ENCODINGS)}."
        )
    kind, channels, conversion = _ENCODINGS[message.encoding]
    rows = message.height * 3 // 2 if message.encoding.startswith("nv") else message.height
    samples = _samples(message, kind, channels, rows)
    try:
        image = samples if conversion is None else cv2.cvtColor(samples, conversion)
    except cv2.error as error:
        raise InputError(
            f"A {message.encoding} image cannot be {message.width}x{message.height}."
        ) from error
    return image if kind == "u1" else cv2.convertScaleAbs(image, alpha=1 / 257)


def decode_depth(message: Any) -> Array:
    """The depth in an `Image` or a `compressedDepth` message: metres, 0 where unknown."""
    if hasattr(message, "format"):
        data = np.frombuffer(message.data, np.uint8)
        start = _COMPRESSED_DEPTH_HEADER if "compressedDepth" in message.format else 0
        values = decode_picture(data[start:], cv2.IMREAD_ANYDEPTH).astype(np.float32)
        if not (start and message.format.startswith("32FC1")):
            return values * np.float32(0.001)
        scale, offset = data[4:start].view("<f4")
        return np.where(values > 0, scale / (values - offset), np.float32(0))
    if message.encoding not in _DEPTH_ENCODINGS:
        raise InputError(f"Depth must be 16UC1 or 32FC1, not '{message.encoding}'.")
    kind, unit_m = _DEPTH_ENCODINGS[message.encoding]
    metres: Array = _samples(message, kind, 1, message.height)[..., 0] * np.float32(unit_m)
    return np.nan_to_num(metres, posinf=0, neginf=0)


def decode_intrinsics(message: Any) -> Intrinsics | None:
    """The camera in a `CameraInfo`; None if it is not calibrated."""
    fx, _, cx, _, fy, cy = map(float, message.k[:6])
    return Intrinsics(message.width, message.height, fx, fy, cx, cy) if fx > 0 and fy > 0 else None


def decode_picture(data: Any, flags: int = cv2.IMREAD_COLOR) -> Image:
    """The picture in the bytes of a JPEG, PNG or similar file, turned as it is displayed."""
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        image = None
    if image is None:
        raise InputError("The data is no picture, or is damaged.")
    check_size(image.shape[1], image.shape[0])
    return image


def encode_jpeg(image: Image, quality: int = 92) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"An image must have 1 to {MAX_PIXELS:,} pixels, not {width}x{height}.")


def _samples(message: Any, kind: str, channels: int, rows: int) -> Array:
    """The message's data without row padding, in this machine's byte order."""
    check_size(message.width, message.height)
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    row_bytes = message.width * channels * dtype.itemsize
    data = np.frombuffer(message.data, np.uint8)
    if message.step < row_bytes or data.size < rows * message.step:
        raise InputError(
            f"A {message.width}x{message.height} {message.encoding} image does not fit in "
            f"{data.size} bytes with a step of {message.step}."
        )
    packed = np.ascontiguousarray(data[: rows * message.step].reshape(rows, -1)[:, :row_bytes])
    return packed.view(dtype).astype(kind, copy=False).reshape(rows, message.width, channels)
