"""From a stream of sound to transcripts. It counts time in samples, and knows no clock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mmec.correction.echo import interjection, without_echo
from mmec.geometry import Array
from mmec.voice import ECHO_S, RATE_HZ
from mmec.voice.activity import CHUNK, Activity
from mmec.voice.settings import VoiceSettings

CHUNK_S = CHUNK / RATE_HZ
LONGEST_S = 20.0
"""An utterance is cut here, and what follows is the next one."""
_LEAD_CHUNKS = 10  # Speech is noticed a little after it starts.
_LEAST_VOICED_CHUNKS = 3
_EARLY_S = 0.12
_OVERLAPS_S = (0.22, 0.1)  # How long before the robot's last sound an answer is listened for.
_REVERBERATION_S = 0.12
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
        self._lines: list[str] = []  # What the robot has said during this utterance,
        self._line_end_s = 0.0  # and until when it could be heard.

    @property
    def speaking(self) -> bool:
        return self._voiced > 0

    def hear(self, chunk: Array, early: bool = True, line: str = "") -> Iterator[Transcript]:
        """Take the next `CHUNK` samples. Without `early`, only final transcripts are made.

        `line` is what the robot is saying meanwhile, which the microphone may hear too.
        """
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
        if line:
            self._lines += [line] * (line not in self._lines)
            self._line_end_s = self.now_s
        # If the room is quiet when the robot ends, what follows is an utterance of its own.
        robot_ended = self._lines and not line and not self._outlasts_robot and quiet_s >= _EARLY_S
        paused = quiet_s >= self._settings.pause_s
        if paused or robot_ended or self.now_s - self._start_s >= LONGEST_S:
            yield from self.flush()
        elif early and not line and quiet_s >= _EARLY_S and self._text is None and self._words():
            yield self._transcript(final=False)

    def hear_all(self, chunks: Iterable[Array]) -> Iterator[Transcript]:
        """The final transcripts of a whole recording."""
        for chunk in chunks:
            yield from self.hear(chunk, early=False)
        yield from self.flush()

    def flush(self) -> Iterator[Transcript]:
        """End the utterance here."""
        transcript = self._transcript(final=True)
        self._voiced, self._text, self._lines = 0, None, []
        self._chunks.clear()
        self._activity.reset()
        if transcript.text:
            yield transcript

    @property
    def _outlasts_robot(self) -> bool:
        return self._end_s > self._line_end_s

    def _transcript(self, final: bool) -> Transcript:
        start_s = min(self._line_end_s, self._end_s) if self._lines else self._start_s
        return Transcript(self._words(), start_s, self._end_s, final)

    def _words(self) -> str:
        if self._text is None:
            enough = self._voiced >= _LEAST_VOICED_CHUNKS
            self._text = self._transcribe(np.concatenate(self._chunks)) if enough else ""
            if enough and self._lines:
                self._text = self._beside_robot(self._text)
        return self._text

    def _beside_robot(self, heard: str) -> str:
        """The person's part of `heard`. Whisper often writes down only the first of two voices."""
        line, robot_end_s = " ".join(self._lines), self._line_end_s - ECHO_S
        rest = without_echo(heard, line)
        if self._outlasts_robot and rest and (rest != heard or self._start_s > robot_end_s):
            return rest
        answer, ending = interjection(heard, line), ""
        for lead_s in _OVERLAPS_S if self._end_s > robot_end_s + _REVERBERATION_S else ():
            if not answer:
                count = round((self.now_s - robot_end_s + lead_s) / CHUNK_S)
                sound = np.concatenate(list(self._chunks)[-count:])
                ending = self._transcribe(np.pad(sound, (_LEAD_CHUNKS * CHUNK, 0)))
                answer = interjection(ending, line)
        if answer or not self._outlasts_robot:
            return answer
        return rest or without_echo(ending, line)
