"""Real voices as answers to the robot's question: after it, and while it still speaks.

`python -m mmec.benchmarks.voice_answers CLIPS.tsv [--overlap]`, where the table has the `path` and
the `transcript` of one-word clips, such as those of Speech Commands.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from mmec.benchmarks.voice_speakers import NOISES, espeak, in_room
from mmec.correction.corrector import Corrector
from mmec.correction.meaning import Act
from mmec.correction.settings import CorrectionSettings
from mmec.geometry import Array
from mmec.runtime.settings import RuntimeSettings
from mmec.training.corpora import table
from mmec.voice import ECHO_S, RATE_HZ
from mmec.voice.activity import CHUNK
from mmec.voice.listener import CHUNK_S, Listener
from mmec.voice.settings import VoiceSettings
from mmec.voice.track import read_track
from mmec.voice.whisper import Whisper

_ACTS = {"yes": Act.YES, "no": Act.NO, "stop": Act.ALARM}
_QUESTIONS = ("This one?", "The blue mug?", "The cup left of the laptop?")
_OVERLAPPING = 20  # clips of each answer
_EARLY_S = (0.2, 0.05)  # by which an answer begins before the question's last sound
Result = tuple[str, bool, list[tuple[str, Act]]]
"""A measure, whether this clip came out right, and what was heard."""


class Ears:
    def __init__(self) -> None:
        runtime = RuntimeSettings()
        self._whisper = Whisper(VoiceSettings().whisper_model, runtime)
        self._corrector = Corrector(CorrectionSettings(), runtime)

    def hear(self, sound: Array, line: str = "", line_s: float = 0.0) -> list[tuple[str, Act]]:
        """The robot says `line` for the first `line_s`."""
        listener, heard = Listener(VoiceSettings(), self._whisper.transcribe), list[str]()
        chunks = np.pad(sound, (0, RATE_HZ - len(sound) % CHUNK + -RATE_HZ % CHUNK))
        for index, chunk in enumerate(chunks.reshape(-1, CHUNK)):
            spoken = line if index * CHUNK_S < line_s else ""
            heard += [each.text for each in listener.hear(chunk, False, spoken)]
        return [(text, self._corrector.read("bring me the cup", text, True).act) for text in heard]


def clips(file: Path) -> Iterator[tuple[str, Array]]:
    for row in table(file):
        yield row["transcript"], np.concatenate(list(read_track(file.parent / row["path"])))


def after_the_question(file: Path) -> Iterator[Result]:
    ears = Ears()
    for word, sound in clips(file):
        yield from _judged(word, word, ears.hear(sound))


def during_the_question(file: Path) -> Iterator[Result]:
    """The robot is as loud as the person. Alone, it speaks in a room with an echo."""
    ears, taken, random = Ears(), Counter[str](), np.random.default_rng(0)
    questions = cycle([(line, _trimmed(espeak()(line))) for line in _QUESTIONS])
    for word, sound in clips(file):
        taken[word] += 1
        if word not in _ACTS or taken[word] > _OVERLAPPING:
            continue
        line, question = next(questions)
        audible_s = len(question) / RATE_HZ + ECHO_S
        for early_s in _EARLY_S:
            start = len(question) - round(early_s * RATE_HZ)
            mixed = np.pad(_trimmed(sound), (start, len(question)))
            mixed[: len(question)] += question
            yield from _judged(f"{early_s} s early", word, ears.hear(mixed, line, audible_s))
        if word == "yes":
            room = in_room(question, random.choice(NOISES), 20, random)[RATE_HZ:]
            heard = ears.hear(room, line, audible_s)
            yield "the question alone gives nothing", not heard, heard


def _judged(measure: str, word: str, heard: list[tuple[str, Act]]) -> Iterator[Result]:
    acts = [act for _, act in heard]
    if word in _ACTS:
        yield measure, acts == [_ACTS[word]], heard
    if word not in ("yes", "right"):
        yield "no other word confirms", Act.YES not in acts, heard


def _trimmed(sound: Array) -> Array:
    """From the first sound to the last, at one loudness."""
    loud = np.flatnonzero(np.abs(sound) > 0.1 * np.abs(sound).max())
    speech = sound[max(loud[0] - CHUNK, 0) : loud[-1] + CHUNK]
    return np.asarray(0.05 * speech / speech.std(), np.float32)


if __name__ == "__main__":
    results: dict[str, list[bool]] = {}
    run = during_the_question if "--overlap" in sys.argv else after_the_question
    for measure, right, heard in run(Path(sys.argv[1])):
        results.setdefault(measure, []).append(right)
        if not right:
            print(f"Missed {measure}: {[text for text, _ in heard]}", flush=True)
    for measure, hits in results.items():
        print(f"{sum(hits) / len(hits):6.1%}  {measure} ({sum(hits)} of {len(hits)})")
