"""ROS image messages as arrays. A message is anything with the fields of its `sensor_msgs` type."""

import io
import struct
import warnings
from typing import Any

import cv2
import numpy as np
import pi_heif
import PIL.Image

from mmec.errors import InputError
from mmec.geometry import Array, Image
from mmec.media.rvl import decode_rvl

MAX_PIXELS = 64_000_000
_FORMATS = ("JPEG", "PNG", "HEIF", "BMP", "PPM", "GIF", "TIFF", "WEBP", "AVIF", "JPEG2000", "SUN")
pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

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
_DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4", "64FC1": "f8"}
_FARTHEST_M = 65.5  # Some drivers mark unknown depth with the largest 16-bit value.
_EIGHT_BITS = (
    "The depth was compressed to 8 bits, which ruins it: take the raw topic, or compressedDepth."
)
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


def check_depth(message: Any) -> tuple[int, int] | None:
    """Refuse what can be no depth, without decoding it. Gives its size, if that is at hand."""
    if not hasattr(message, "format"):
        if message.encoding not in _DEPTH_ENCODINGS:
            raise InputError(f"Depth must be 16UC1 or 32FC1, not '{message.encoding}'.")
        return message.width, message.height
    if bytes(message.data[:2]) == b"\xff\xd8":
        raise InputError(_EIGHT_BITS)
    return None


def decode_depth(message: Any) -> Array:
    """The depth in an `Image` or a `compressedDepth` message: metres, 0 where unknown."""
    check_depth(message)
    if hasattr(message, "format"):
        values = _unpacked_depth(message)
    else:
        kind = _DEPTH_ENCODINGS[message.encoding]
        values = _samples(message, kind, 1, message.height)[..., 0]
    if values.dtype == np.uint8:
        raise InputError(_EIGHT_BITS)
    metres = values * np.float32(0.001) if values.dtype == np.uint16 else values
    with np.errstate(invalid="ignore"):
        return np.where((metres > 0) & (metres < _FARTHEST_M), metres, 0).astype("f4", copy=False)


def _unpacked_depth(message: Any) -> Array:
    data = np.frombuffer(message.data, np.uint8)
    start = _COMPRESSED_DEPTH_HEADER if "compressedDepth" in message.format else 0
    if start and "rvl" in message.format:
        width, height = struct.unpack("<II", data[start : start + 8].tobytes().ljust(8, b"\0"))
        check_size(width, height)
        values = decode_rvl(data[start + 8 :], width * height).reshape(height, width)
    else:
        values = decode_picture(data[start:], cv2.IMREAD_ANYDEPTH)
    if not (start and message.format.startswith("32FC1")) or values.dtype == np.uint8:
        return values
    scale, offset = data[4:start].view("<f4")
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values - offset), np.float32(0))


def decode_picture(data: Any, flags: int = cv2.IMREAD_COLOR) -> Image:
    """The picture in the bytes of a JPEG, PNG, HEIC or similar file, turned as it is displayed."""
    encoded = np.frombuffer(data, np.uint8)
    try:
        # OpenCV cannot tell a picture's size without decoding all of it.
        with warnings.catch_warnings(action="ignore"):
            header = PIL.Image.open(io.BytesIO(encoded.data), formats=_FORMATS)
        check_size(*header.size)
        if header.format == "HEIF":
            return cv2.cvtColor(np.asarray(header.convert("RGB")), cv2.COLOR_RGB2BGR)
        image = cv2.imdecode(encoded, flags)
    except PIL.Image.DecompressionBombError as error:
        raise InputError(
            f"An image must have 1 to {MAX_PIXELS:,} pixels, and this has more."
        ) from error
    except (cv2.error, OSError, ValueError, EOFError, SyntaxError, RuntimeError):
        image = None
    if image is None:
        raise InputError("The data is no picture, or is damaged.")
    return image


def is_heif(start: bytes) -> bool:
    """Whether a file that begins with these 12 bytes is a photo as an iPhone stores it."""
    return start[4:8] == b"ftyp" and start[8:12] in (b"heic", b"heix", b"heim", b"heis", b"mif1")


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
