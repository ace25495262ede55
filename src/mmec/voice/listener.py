"""From a stream of sound to transcripts. It counts time in samples, and knows no clock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mmec.geometry import Array
from mmec.voice import RATE_HZ
from mmec.voice.activity import CHUNK, Activity
from mmec.voice.settings import VoiceSettings

CHUNK_S = CHUNK / RATE_HZ
LONGEST_S = 20.0
"""An utterance is cut here, and what follows is the next one."""
_LEAD_CHUNKS = 10  # Speech is noticed a little after it starts.
_LEAST_VOICED_CHUNKS = 3
_EARLY_S = 0.12
_HYSTERESIS = 0.15


class Transcript(NamedTuple):
    """The times are those of the speech, from the stream's start."""

    text: str
    start_s: float
    end_s: float
    final: bool

    @property
    def spoken_s(self) -> float:
        return (self.start_s + self.end_s) / 2


class Listener:
    """Transcribes at every short pause. If that pause ends the utterance, the words are ready."""

    def __init__(self, settings: VoiceSettings, transcribe: Callable[[Array], str]) -> None:
        self._settings, self._transcribe = settings, transcribe
        self._activity = Activity()
        self._chunks: deque[Array] = deque()
        self.now_s = self._start_s = self._end_s = 0.0
        self._voiced = 0
        self._text: str | None = None

    @property
    def speaking(self) -> bool:
        return self._voiced > 0

    def hear(self, chunk: Array, early: bool = True) -> Iterator[Transcript]:
        """Take the next `CHUNK` samples. Without `early`, only final transcripts are made."""
        self._chunks.append(chunk)
        self.now_s += CHUNK_S
        threshold = self._settings.speech_threshold - (_HYSTERESIS if self._voiced else 0)
        if self._activity(chunk) >= threshold:
            self._start_s = self._start_s if self._voiced else self.now_s - CHUNK_S
            self._end_s, self._voiced, self._text = self.now_s, self._voiced + 1, None
        if not self._voiced:
            while len(self._chunks) > _LEAD_CHUNKS:
                self._chunks.popleft()
            return
        quiet_s = self.now_s - self._end_s
        if quiet_s >= self._settings.pause_s or self.now_s - self._start_s >= LONGEST_S:
            yield from self.flush()
        elif early and quiet_s >= _EARLY_S and self._text is None and self._words():
            yield Transcript(self._words(), self._start_s, self._end_s, final=False)

    def hear_all(self, chunks: Iterable[Array]) -> Iterator[Transcript]:
        """The final transcripts of a whole recording."""
        for chunk in chunks:
            yield from self.hear(chunk, early=False)
        yield from self.flush()

    def flush(self) -> Iterator[Transcript]:
        """End the utterance here."""
        text = self._words()
        self._voiced, self._text = 0, None
        self._chunks.clear()
        self._activity.reset()
        if text:
            yield Transcript(text, self._start_s, self._end_s, final=True)

    def _words(self) -> str:
        if self._text is None:
            enough = self._voiced >= _LEAST_VOICED_CHUNKS
            self._text = self._transcribe(np.concatenate(self._chunks)) if enough else ""
        return self._text
