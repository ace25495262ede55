"""Which topics belong to one camera, by the names that drivers give them.

The rules are the same live and in a bag. `types` maps each topic to its message type.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from mmec.errors import InputError

INFO_TYPE = "sensor_msgs/msg/CameraInfo"
PICTURE_TYPES = ("sensor_msgs/msg/CompressedImage", "sensor_msgs/msg/Image")
VIDEO_TYPES = ("foxglove_msgs/msg/CompressedVideo", "ffmpeg_image_transport_msgs/msg/FFMPEGPacket")
IMAGE_TYPES = PICTURE_TYPES + VIDEO_TYPES
NO_DEPTH = "none"

_TRANSPORT = re.compile(r"(?<=.)/(compressed|compressedDepth|zstd|foxglove|ffmpeg|h264|h265)$")
_DEPTH = re.compile(r"depth(?!ai|_?cam|.*/(color|rgb)/)|/stereo/image(_raw|_rect)?$", re.IGNORECASE)
_OTHER = re.compile(
    r"(rgb|color)_to_depth|confidence|disparity|roi_mask|body_index"
    r"|/(left_|right_)?(ir|infra)\d?/|/zstd$"
    r"|dialog/candidate(/|$)|debug_image(/|$)"
)
# What says which stream of a camera a topic is. The other words say which camera.
_STREAM_WORDS = re.compile(
    "camera|image|raw|rect|rectified|colou?r|rgb|gr[ae]y|mono|depth|aligned|registered|to|stereo"
    "|preview|info"
)


@dataclass(frozen=True)
class CameraTopics:
    """Empty names are missing. `lack` says why there can be no 3D point, if that is so."""

    image: str
    info: str = ""
    depth: str = ""
    depth_info: str = ""
    lack: str = ""

    def __str__(self) -> str:
        taken = {"image": self.image, "camera_info": self.info, "depth": self.depth}
        listed = ", ".join(f"{role} {topic}" for role, topic in taken.items() if topic)
        return f"{listed}. {self.lack}".strip()


def find_topics(
    types: Mapping[str, str], image: str, info: str = "", depth: str = ""
) -> CameraTopics:
    """The companions of `image`. `info` and `depth` are the user's choices, where not empty."""
    info, lack = info or _info_of(image, types), ""
    if depth == NO_DEPTH:
        depth, lack = "", "depth is switched off"
    elif not depth:
        found = _depths_of(image, types)
        if len(found) == 1:
            depth = found[0]
        elif found:
            lack = f"name the depth topic, one of {', '.join(found)}"
        else:
            lack = "no depth topic belongs to the image. Switch the driver's on, or name it"
    if depth and depth not in types:
        lack = f"nothing publishes {depth}"
    elif depth and info not in types:
        lack = f"nothing publishes {info or 'a camera_info beside the image'}"
    depth_info = _info_of(depth, types) if depth else ""
    lack = lack and f"No 3D points: {lack}."
    return CameraTopics(image, info, depth, "" if depth_info == info else depth_info, lack)


def find_image(types: Mapping[str, str], wanted: str | None = None) -> str:
    """The colour topic of a bag: the one that is `wanted`, or the best of its only camera."""
    images = sorted(topic for topic, kind in types.items() if kind in IMAGE_TYPES)
    if not images:
        raise InputError(f"The bag has no image topic. Its topics: {', '.join(sorted(types))}.")
    if wanted:
        found = [topic for topic in images if topic.strip("/") == wanted.strip("/")]
    else:
        found = [topic for topic in images if _is_colour(topic)]
        found.sort(key=lambda topic: IMAGE_TYPES.index(types[topic]))
        found = _one_transport(found)
        if len({_camera(topic) - {"left", "right"} for topic in found}) == 1:
            best = max(map(_merit, found))
            found = [topic for topic in found if _merit(topic) == best]
    if len(found) != 1:
        raise InputError(f"Name one of the bag's image topics: {', '.join(found or images)}.")
    return found[0]


def is_rectified(topic: str) -> bool:
    """Only its name tells whether an image still has the lens's distortion."""
    return bool({"rect", "rectified", "undistorted"} & set(_words(topic)))


def is_raw(topic: str) -> bool:
    return "raw" in _words(topic) and not is_rectified(topic)


def _info_of(image: str, types: Mapping[str, str]) -> str:
    stream = _stream(image)
    places = f"{stream.rpartition('/')[0]}/camera_info", f"{stream}/camera_info"
    return next((topic for topic in places if types.get(topic) == INFO_TYPE), "")


def _depths_of(image: str, types: Mapping[str, str]) -> list[str]:
    """The depth topics of the same camera that fit best: several, if that is ambiguous."""
    cameras = _camera(image), _camera(image) - {"left"}  # A stereo pair's depth is the left one's.
    depths = [
        topic
        for topic, kind in types.items()
        if kind in PICTURE_TYPES and _is_depth(topic) and _camera(topic) in cameras
    ]
    folder = image.split("/")[1]
    depths = [t for t in depths if t.split("/")[1] == folder or _is_depth(t.split("/")[1])]
    depths.sort(key=lambda topic: ("compressedDepth" not in topic, topic))
    depths.sort(key=lambda topic: topic != _stream(topic))

    def fit(topic: str) -> tuple[int, bool, bool, bool]:
        shared = len(os.path.commonpath([topic, image]))
        aligned = bool({"aligned", "registered", "to"} & set(_words(topic)))
        beside = _stream(topic).rpartition("/")[0] == _stream(image).rpartition("/")[0]
        return shared, beside, aligned, is_rectified(topic) == is_rectified(image)

    best = max(map(fit, depths), default=None)
    return [topic for topic in _one_transport(depths) if fit(topic) == best]


def _one_transport(topics: list[str]) -> list[str]:
    """The first of each stream's transports, in alphabetical order."""
    return sorted({_stream(topic): topic for topic in reversed(topics)}.values())


def _merit(topic: str) -> tuple[bool, ...]:
    words = set(_words(topic))
    plain = not words & {"left", "right", "stereo", "preview", "gray", "mono"}
    return plain, bool(words & {"color", "rgb"}), "right" not in words, is_rectified(topic)


def _is_depth(topic: str) -> bool:
    return bool(_DEPTH.search(_stream(topic))) and not _OTHER.search(topic)


def _is_colour(topic: str) -> bool:
    return not (_is_depth(topic) or _OTHER.search(topic) or topic.endswith("/compressedDepth"))


def _camera(topic: str) -> frozenset[str]:
    return frozenset(word for word in _words(topic) if not _STREAM_WORDS.fullmatch(word))


def _words(topic: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", _stream(topic).lower())


def _stream(topic: str) -> str:
    return _TRANSPORT.sub("", topic)
