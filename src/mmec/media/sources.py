"""Any recording as one stream of frames and utterances."""

import os
from collections.abc import Iterator
from pathlib import Path

import cv2

from mmec.errors import InputError
from mmec.geometry import Image
from mmec.media.bag import BAG_SUFFIXES
from mmec.media.bag_events import read_bag
from mmec.media.encodings import decode_picture, is_heif
from mmec.media.stream import Event, Excerpt, Frame, RobotChoice, Utterance
from mmec.media.transforms import TransformTree
from mmec.media.video import read_video

_WHOLE = Excerpt()


def events(
    path: Path, excerpt: Excerpt = _WHOLE, tree: TransformTree | None = None
) -> Iterator[Event]:
    """Stream a photo, video or bag in order of time. There is at least one frame, or an error.

    A bag's tf goes into `tree`, which covers each frame by the time that it is yielded.
    """
    try:
        frames = 0
        for item in _open(path, excerpt, tree or TransformTree()):
            frames += isinstance(item, Frame)
            yield item
        if not frames:
            raise InputError("It has no picture in the part that was asked for.")
    except (InputError, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Cannot read {path}: {reason}") from error


def read(path: Path, excerpt: Excerpt = _WHOLE) -> Iterator[Frame | Utterance]:
    return (item for item in events(path, excerpt) if not isinstance(item, RobotChoice))


def frames(path: Path, excerpt: Excerpt = _WHOLE) -> Iterator[Frame]:
    return (item for item in events(path, excerpt) if isinstance(item, Frame))


def is_photo(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return is_heif(file.read(12)) or cv2.haveImageReader(str(path))


def save_picture(path: Path, image: Image) -> None:
    if not cv2.haveImageWriter(path.name):
        raise InputError(f"Cannot write {path}: its name must end in .png or .jpg.")
    try:
        path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _open(path: Path, excerpt: Excerpt, tree: TransformTree) -> Iterator[Event]:
    path.stat()
    if path.name == "metadata.yaml":
        path = path.parent
    if path.is_dir() or path.suffix in BAG_SUFFIXES:
        return read_bag(path, excerpt, tree)
    if is_photo(path):
        return iter(
            [
                Frame(
                    decode_picture(path.read_bytes()), 0.0, up_is_known=excerpt.turns is not None
                ).turned(excerpt.turns or 0)
            ]
        )
    return read_video(path, excerpt)
