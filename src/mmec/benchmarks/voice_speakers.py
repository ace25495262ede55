"""Synthesised voices and noises, for testing speech recognition."""

import json
import subprocess
import wave
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from mmec.geometry import Array
from mmec.runtime.compiled import Compiled
from mmec.voice import RATE_HZ
from mmec.voice.track import read_track

Voice = Callable[[str], Array]
NOISES = ("hiss", "fan", "clatter")


def espeak(name: str = "en-us") -> Voice:
    return lambda text: np.concatenate(list(read_track(BytesIO(_espeak(text, name, "--stdout")))))


def piper(name: str) -> Voice:
    """One of `rhasspy/piper-voices`, such as en_US-john-medium, on espeak-ng's phonemes."""
    file = f"en/{name.replace('-', '/')}/{name}.onnx"
    model, config_file = (
        hf_hub_download("rhasspy/piper-voices", file + end) for end in ("", ".json")
    )
    config = json.loads(Path(config_file).read_text(encoding="utf-8"))
    network, ids = Compiled(Path(model), 1), config["phoneme_id_map"]

    def speak(text: str) -> Array:
        clauses = _espeak(text, config["espeak"]["voice"], "-q", "--ipa").decode().strip()
        phonemes = "^" + clauses.replace("\n", ", ") + ".$"
        tokens = [token for each in phonemes if each in ids for token in (*ids[each], 0)][:-1]
        scales = np.array([0.667, 1.0, 0.8], np.float32)
        sound = network(np.array([tokens]), np.array([len(tokens)]), scales)[0].ravel()
        size = round(len(sound) * RATE_HZ / config["audio"]["sample_rate"])
        return np.fft.irfft(np.fft.rfft(sound), size).astype(np.float32)

    return speak


def noise(kind: str, size: int, random: np.random.Generator) -> Array:
    """One of `NOISES`, with a root mean square of 1."""
    sound, time_s = random.normal(size=size), np.arange(size) / RATE_HZ
    if kind != "hiss":
        sound = np.fft.irfft(np.fft.rfft(sound) / np.sqrt(20 + np.arange(size // 2 + 1)), size)
        sound /= sound.std()
    if kind == "fan":
        sound += sum(np.sin(2 * np.pi * 100 * n * time_s) / n for n in range(1, 8))
    if kind == "clatter":
        for start in random.integers(size, size=size // RATE_HZ + 1):
            ring = np.sin(2 * np.pi * random.uniform(300, 3000) * time_s) * np.exp(-25 * time_s)
            sound[start:] += 10 * ring[: size - start]
    scaled: Array = (sound / sound.std()).astype(np.float32)
    return scaled


def in_room(speech: Array, kind: str, snr_db: float, random: np.random.Generator) -> Array:
    """`speech` from 1 s on, then a pause of 1 s, with an echo and a noise."""
    loud = np.flatnonzero(np.abs(speech) > 0.02 * np.abs(speech).max())
    speech = speech[loud[0] : loud[-1]]
    sound = np.pad(0.05 * speech / speech.std(), RATE_HZ)
    echo = 0.015 * random.normal(size=4800) * np.exp(-np.arange(4800) / 700)  # RT60 of 0.3 s.
    echo[0] = 1
    sound = np.fft.irfft(np.fft.rfft(sound) * np.fft.rfft(echo, len(sound)), len(sound))
    return (sound + 0.05 * 10 ** (-snr_db / 20) * noise(kind, len(sound), random)).astype("f4")


def save_sound(path: Path, sound: Array) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes((sound.clip(-1, 1) * 32767).astype("<i2").tobytes())


def _espeak(text: str, voice: str, *options: str) -> bytes:
    command = ["espeak-ng", "-v", voice, *options]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
