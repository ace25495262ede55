import pickle
import struct
import subprocess
import zlib
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mmec.errors import InputError
from mmec.media.encodings import decode_depth, decode_image
from mmec.media.sources import frames
from support.cameras import packed, rvl, write_bag
from support.demo import pointing_frame

# Samples in a pixel.
RAW = {"bgr8": 3, "rgb8": 3, "bgra8": 4, "rgba8": 4, "mono8": 1, "mono16": 1, "rgb16": 3}
RAW |= {"bgr16": 3, "yuv422": 2, "bayer_rggb16": 1}
RAW |= {f"bayer_{order}8": 1 for order in ("rggb", "bggr", "gbrg", "grbg")}
CV_BRIDGE = """
import pickle, sys
from cv_bridge import CvBridge
from sensor_msgs.msg import Image
messages = [Image(**fields) for fields in pickle.load(sys.stdin.buffer)]
pickle.dump([CvBridge().imgmsg_to_cv2(m, "bgr8").tobytes() for m in messages], sys.stdout.buffer)
"""


def message(encoding, samples, padding=0, big_endian=False, height=None):
    ordered = samples.astype(samples.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(ordered.reshape(len(samples), -1).view(np.uint8), ((0, 0), (0, padding)))
    return SimpleNamespace(
        encoding=encoding,
        height=height or len(samples),
        width=samples.shape[1],
        step=rows.shape[1],
        is_bigendian=int(big_endian),
        data=rows.tobytes(),
    )


def noise(encoding):
    kind = np.uint16 if encoding.endswith("16") else np.uint8
    return np.random.default_rng(0).integers(0, np.iinfo(kind).max, (12, 16, RAW[encoding]), kind)


def test_pixels_equal_those_of_cv_bridge():
    system_python = ["/usr/bin/python3", "-E", "-c"]
    if subprocess.run([*system_python, "import cv_bridge"], capture_output=True).returncode:
        pytest.skip("the system's Python has no cv_bridge: apt install python3-cv-bridge")
    messages = [message(encoding, noise(encoding)) for encoding in RAW]
    fields = pickle.dumps([vars(each) for each in messages])
    expected = pickle.loads(subprocess.check_output([*system_python, CV_BRIDGE], input=fields))
    differing = [
        each.encoding
        for each, pixels in zip(messages, expected, strict=True)
        if decode_image(each).tobytes() != pixels
    ]
    assert not differing


@given(st.sampled_from(list(RAW)), st.integers(0, 9), st.booleans())
def test_row_padding_and_byte_order_change_nothing(encoding, padding, big_endian):
    plain = decode_image(message(encoding, noise(encoding)))
    assert (decode_image(message(encoding, noise(encoding), padding, big_endian)) == plain).all()


@pytest.mark.parametrize("encoding", ["yuv422_yuy2", "yuyv", "uyvy", "nv12", "nv21"])
def test_yuv_layouts_give_the_picture_back(encoding):
    image = cv2.GaussianBlur(pointing_frame().image, (9, 9), 0)
    height, width = image.shape[:2]
    planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    luma, (u, v) = planes[:height], planes[height:].reshape(2, height // 2, width // 2)
    chroma = np.stack([v, u] if encoding == "nv21" else [u, v], axis=-1).reshape(-1, width)
    if encoding.startswith("nv"):
        samples = np.vstack([luma, chroma])
    else:
        pair = [luma, chroma.repeat(2, axis=0)]
        samples = np.stack(pair[::-1] if encoding == "uyvy" else pair, axis=-1)
    decoded = decode_image(message(encoding, samples, padding=4, height=height))
    assert cv2.absdiff(decoded, image).mean() < 2


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_compressed_grey_image_has_three_channels(suffix):
    data = cv2.imencode(suffix, np.full((8, 10), 90, np.uint8))[1]
    decoded = decode_image(SimpleNamespace(format="mono8; compressed", data=data))
    assert decoded.shape == (8, 10, 3) and (decoded == 90).all()


def test_depth_is_in_metres_and_zero_where_unknown():
    millimetres = np.array([[1500, 0]], np.uint16)
    png = bytes(12) + cv2.imencode(".png", millimetres)[1].tobytes()
    for each in [
        message("16UC1", millimetres, big_endian=True),
        message("32FC1", np.array([[1.5, np.nan]], np.float32)),
        SimpleNamespace(format="16UC1; compressedDepth png", data=png),
    ]:
        assert decode_depth(each) == pytest.approx(np.array([[1.5, 0]]))


@given(
    st.sampled_from([*RAW, "nv12", "uyvy", "32FC1", ""]),
    *[st.integers(0, 12) | st.just(2**32 - 1)] * 3,
    st.binary(max_size=300),
)
def test_any_message_is_a_picture_or_a_clear_error(encoding, width, height, step, data):
    sizes = {"width": width, "height": height, "step": step}
    try:
        image = decode_image(SimpleNamespace(encoding=encoding, is_bigendian=0, data=data, **sizes))
    except InputError:
        return
    assert (image.shape, image.dtype) == ((height, width, 3), np.uint8)


@given(arrays(np.uint16, (3, 7), elements=st.just(0) | st.integers(0, 60_000)))
def test_rvl_gives_the_depth_back(depth):
    decoded = decode_depth(SimpleNamespace(format="16UC1; compressedDepth rvl", data=rvl(depth)))
    assert decoded == pytest.approx(depth / 1000)


@given(st.binary(max_size=40), st.sampled_from(["16UC1", "32FC1"]), st.integers(0, 20))
def test_damaged_rvl_is_depth_or_a_clear_error(data, encoding, kept):
    data = (bytes(12) + struct.pack("<II", 3, 2))[:kept] + data
    with suppress(InputError):
        message = SimpleNamespace(format=f"{encoding}; compressedDepth rvl", data=data)
        assert np.isfinite(decode_depth(message)).all()


@pytest.mark.parametrize("side", [9_000, 30_000])
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_huge_picture_is_refused_by_its_header_on_every_way_in(side, suffix, tmp_path):
    """Its pixels are missing, so decoding it would give another error."""
    data = bytearray(
        cv2.imencode(suffix, np.zeros((8, 8), np.uint16 if "n" in suffix else "u1"))[1]
    )
    if suffix == ".png":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    else:
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    (photo := tmp_path / f"huge{suffix}").write_bytes(data)
    message = packed(bytes(data), suffix[1:])
    ways = [
        lambda: next(frames(photo)),
        lambda: next(frames(write_bag(tmp_path / "bag", {"/image/compressed": message}))),
        lambda: decode_image(message(0)),
    ]
    if suffix == ".png":
        ways.append(lambda: decode_depth(packed(bytes(12) + data, "16UC1; compressedDepth")(0)))
    for way in ways:
        with pytest.raises(InputError, match="1 to 64,000,000 pixels"):
            way()
