"""Video in messages: H.264 and its like in a `CompressedImage`, in Foxglove's `CompressedVideo`
or in ffmpeg_image_transport's packets."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from mmec.errors import InputError
from mmec.geometry import Image
from mmec.media.encodings import MAX_PIXELS, decode_image

_CODECS = {"h264": r"[hx]\.?264|avc", "hevc": r"[hx]\.?265|hevc", "vp9": "vp9", "libdav1d": "av1"}
_MAX_DELAY = 32  # A decoder holds back fewer packets than this.


class Picture(NamedTuple):
    """An image with its header, not yet decoded."""

    header_ns: int
    frame_id: str
    decode: Callable[[], Image]


class Unpacker:
    """Turns the messages of one image topic into pictures. Video needs all of them, in order."""

    def __init__(self) -> None:
        self._decoder: Any = None
        self._codec = ""
        self._headers: dict[int, tuple[int, str]] = {}
        self._count = 0

    def unpack(self, message: Any) -> list[Picture]:
        """Video gives none until its first key frame, and may give a picture late."""
        codec = video_codec(message)
        if not codec:
            return [Picture(*header_of(message), partial(decode_image, message))]
        import av  # It takes 30 MB, which a node with a plain camera need not pay.

        if codec != self._codec or not self._decoder:
            self._decoder, self._codec = av.CodecContext.create(codec, "r"), codec
            self._decoder.options = {"max_pixels": str(MAX_PIXELS)}
            self._decoder.thread_count = 1
        self._count += 1
        self._headers[self._count] = header_of(message)
        self._headers.pop(self._count - _MAX_DELAY, None)
        packet = av.Packet(bytes(message.data))
        packet.pts = self._count
        try:
            return self._pictures(self._decoder.decode(packet)) if packet.size else []
        except av.FFmpegError as error:
            if not self._decoder.width:  # Joined between two key frames.
                return []
            raise InputError(f"The {codec} packet is damaged.") from error

    def flush(self) -> list[Picture]:
        """What the decoder still holds back, at the end of a recording."""
        decoder, self._decoder = self._decoder, None
        return self._pictures(decoder.decode(None)) if decoder and decoder.is_open else []

    def _pictures(self, frames: list[Any]) -> list[Picture]:
        return [
            Picture(*self._headers[frame.pts], partial(frame.to_ndarray, format="bgr24"))
            for frame in frames
            if frame.pts in self._headers and not frame.is_corrupt
        ]


def video_codec(message: Any) -> str:
    """The decoder that a message needs; empty for a plain picture."""
    packet = hasattr(message, "pts")
    name = message.encoding if packet else getattr(message, "format", "")
    codec = next((c for c, pattern in _CODECS.items() if re.search(pattern, name.lower())), "")
    if not codec and (packet or hasattr(message, "timestamp")):
        raise InputError(f"The video's codec '{name}' is not H.264, H.265, VP9 or AV1.")
    return codec


def header_of(message: Any) -> tuple[int, str]:
    """A message's stamp in nanoseconds, and its tf frame."""
    header = getattr(message, "header", message)
    stamp = header.stamp if hasattr(header, "stamp") else header.timestamp
    return stamp.sec * 10**9 + stamp.nanosec, header.frame_id
