"""rosbag2 recordings. Stamps are the recorder's, so speech and pictures share one clock."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from mmec.errors import InputError
from mmec.geometry import Array, Intrinsics
from mmec.media.encodings import decode_depth, decode_image, decode_intrinsics
from mmec.media.mcap_repair import whole
from mmec.media.stream import Excerpt, Frame, Utterance, info_topic

BAG_SUFFIXES = (".mcap", ".db3")
_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_NOT_A_CAMERA = re.compile(r"depth|dialog/candidate$|debug_image$", re.IGNORECASE)


def read_bag(path: Path, excerpt: Excerpt) -> Iterator[Frame | Utterance]:
    """The colour frames, with depth and intrinsics where recorded, and the utterances."""
    with open_bag(path) as readers:
        types = {c.topic: c.msgtype for reader in readers for c in reader.connections}
        roles = _roles(types, excerpt)
        depth: Array | None = None
        intrinsics: Intrinsics | None = None
        # A frame's depth and camera info may be recorded just after it, so it waits for them.
        waiting: tuple[Any, float] | None = None
        for role, message, stamp_s in _messages(readers, roles, excerpt):
            if role == "depth":
                depth = decode_depth(message)
            elif role == "info":
                intrinsics = decode_intrinsics(message)
            else:
                if waiting:
                    yield Frame(decode_image(waiting[0]), waiting[1], depth, intrinsics)
                waiting = (message, stamp_s) if role == "image" else None
                if role == "utterance":
                    yield Utterance(message.data, stamp_s)
        if waiting:
            yield Frame(decode_image(waiting[0]), waiting[1], depth, intrinsics)


@contextmanager
def open_bag(path: Path) -> Iterator[list[Reader]]:
    """A reader for each part of the bag, in order.

    Plain storage files are read without `metadata.yaml`: an interrupted recording has none, and
    through one that disagrees with the files, rosbags reads no messages and says nothing.
    """
    parts = [path]
    if path.is_dir():
        metadata = path / "metadata.yaml"
        compressed = metadata.exists() and re.search(
            rb"compression_format:\W*zstd", metadata.read_bytes()
        )
        files = [file for file in path.iterdir() if file.suffix in BAG_SUFFIXES]
        if not (compressed or files):
            raise InputError("The folder is no bag: it holds no .mcap or .db3 file.")
        if not compressed:
            parts = sorted(files, key=lambda file: (len(file.name), file.name))
    try:
        with ExitStack() as stack:
            # A recorder that is killed just after a split leaves an empty last part.
            parts = [part for part in parts if part.stat().st_size] or parts
            yield [stack.enter_context(Reader(stack.enter_context(whole(part)))) for part in parts]
    except InputError:
        raise
    except Exception as error:  # On damaged bytes, rosbags and its codecs raise all kinds.
        raise InputError(f"The bag is damaged: {error}") from error


def _messages(
    readers: list[Reader], roles: dict[str, str], excerpt: Excerpt
) -> Iterator[tuple[str, Any, float]]:
    origin_ns = min(reader.start_time for reader in readers)
    for reader in readers:
        connections = [c for c in reader.connections if c.topic in roles]
        if not connections:
            continue
        start_ns = origin_ns + round(excerpt.start_s * 1e9)
        for connection, stamp_ns, data in reader.messages(connections, start=start_ns):
            stamp_s = (stamp_ns - origin_ns) / 1e9
            if stamp_s > excerpt.end_s:
                return
            message = _typestore().deserialize_cdr(data, connection.msgtype)
            yield roles[connection.topic], message, stamp_s


def _roles(types: dict[str, str], excerpt: Excerpt) -> dict[str, str]:
    """Choose the topics to read, and say what each is for."""
    images = sorted(topic for topic, kind in types.items() if kind in _IMAGE_TYPES)
    if excerpt.image_topic:
        cameras = [topic for topic in images if topic.strip("/") == excerpt.image_topic.strip("/")]
    else:
        cameras = [topic for topic in images if not _NOT_A_CAMERA.search(topic)]
        cameras = [topic for topic in cameras if f"{topic}/compressed" not in cameras]
    if not images:
        raise InputError(f"The bag has no image topic. Its topics: {', '.join(sorted(types))}.")
    if len(cameras) != 1:
        raise InputError(f"Name one of the bag's image topics: {', '.join(cameras or images)}.")
    roles = {cameras[0]: "image"}
    if types.get(info := info_topic(cameras[0])) == "sensor_msgs/msg/CameraInfo":
        roles[info] = "info"
    # Depth counts only if its name says that it is aligned: it lies beside the image, or says so.
    beside = info.removesuffix("camera_info") + "depth"
    depths = [topic for topic in images if topic.startswith(beside) or "aligned_depth" in topic]
    if excerpt.with_depth and len(depths) == 1:
        roles[depths[0]] = "depth"
    for topic, kind in types.items():
        if topic.rsplit("/")[-1] == "utterance" and kind == "std_msgs/msg/String":
            roles[topic] = "utterance"
    return roles


@cache
def _typestore() -> Typestore:
    return get_typestore(Stores.ROS2_JAZZY)
