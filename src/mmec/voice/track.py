"""The sound track of a file."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mmec.errors import InputError
from mmec.geometry import Array
from mmec.media.bag import BAG_SUFFIXES
from mmec.media.sources import is_photo
from mmec.media.stream import Utterance
from mmec.runtime.settings import RuntimeSettings
from mmec.voice import RATE_HZ
from mmec.voice.activity import CHUNK, extra_folder
from mmec.voice.listener import Listener
from mmec.voice.settings import VoiceSettings
from mmec.voice.whisper import Whisper

_whisper = cache(Whisper)


def read_track(file: Path | BinaryIO) -> Iterator[Array]:
    """Chunks of sound, from the time of the first picture if there is one."""
    extra_folder("av")
    import av

    try:
        with av.open(str(file.resolve()) if isinstance(file, Path) else file, "r") as container:
            if not container.streams.audio:
                raise InputError(f"{file} has no sound track.")
            streams = container.streams.audio[0], *container.streams.video[:1]
            starts = [float((each.start_time or 0) * (each.time_base or 0)) for each in streams]
            for _ in range(round((starts[0] - starts[-1]) * RATE_HZ / CHUNK)):
                yield np.zeros(CHUNK, np.float32)
            resampler = av.AudioResampler("flt", "mono", RATE_HZ, CHUNK)
            for frame in chain(container.decode(audio=0), [None]):
                for chunk in resampler.resample(frame):
                    yield np.pad(chunk.to_ndarray()[0], (0, CHUNK - chunk.samples))
    except av.FFmpegError as error:
        raise InputError(f"Cannot read the sound of {file}: {error.strerror}.") from error


def has_track(path: Path) -> bool:
    if not path.is_file() or path.suffix in (*BAG_SUFFIXES, ".yaml") or is_photo(path):
        return False
    try:
        return next(read_track(path), None) is not None
    except InputError:
        return False


def transcribe_file(
    path: Path, runtime: RuntimeSettings, names: Sequence[str] = ()
) -> list[Utterance]:
    """What is said in a sound or video file, and when."""
    settings = VoiceSettings()
    listener = Listener(
        settings, lambda sound: _whisper(settings.whisper_model, runtime).transcribe(sound, names)
    )
    return [Utterance(each.text, each.spoken_s) for each in listener.hear_all(read_track(path))]
