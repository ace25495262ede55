"""Follows the dialog from outside, and cuts a clip round each correction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mmec.correction.alarms import is_alarm
from mmec.geometry import Box
from mmec.recording.clip import Clip, Picture, Said
from mmec.recording.history import History, nearest

_TAIL_S = 1.0  # Kept after the end. The dialog's last messages arrive within it.
_LAG_S = 10.0  # The longest that a busy dialog takes from hearing a correction to its question.
_ORDER_S = 0.1  # Messages on different topics may overtake each other by this much.


@dataclass(frozen=True)
class Confirmed:
    """A `correction`. The box lies in the frame of `stamp_s`."""

    command: str
    utterance: str
    label: str
    box: Box
    stamp_s: float


@dataclass
class _Conversation:
    began_s: float
    ended_s: float | None = None
    ending: str = "unresolved"
    label: str = ""
    tries: int = 0
    refusals: int = 0
    question: int = 0
    asked_s: float | None = None
    confirmed: Confirmed | None = None


class Cutter:
    """Call `advance` several times a second. `save` gets each clip."""

    def __init__(self, before_s: float, save: Callable[[Clip], None]) -> None:
        self.history = History()
        self._before_s, self._save = before_s, save
        self._open: _Conversation | None = None
        self._last_end_s = float("-inf")

    def see(self, picture: Picture) -> None:
        needed_s = self._open.began_s if self._open else picture.time_s
        self.history.add_picture(picture, needed_s - _LAG_S - self._before_s)

    def asking(self, now_s: float, question: int, label: str, tries: int, refusals: int) -> None:
        """The dialog waits for a gesture, or for the answer to the question of that id."""
        if self._open and self._open.ended_s is not None:
            self.finish(now_s)
        talk = self._open = self._open or _Conversation(now_s)
        if refusals > talk.refusals:
            self._answered(now_s, "no")
        if question and question != talk.question:
            talk.question, talk.asked_s = question, now_s
        talk.label, talk.tries, talk.refusals = (
            label or talk.label,
            max(tries, talk.tries),
            refusals,
        )

    def listening(self, now_s: float, ending: str) -> None:
        if self._open and self._open.ended_s is None:
            if ending == "exhausted":
                self._answered(now_s, "no")
            self._open.ended_s, self._open.ending = now_s, ending

    def confirmed(self, now_s: float, correction: Confirmed) -> None:
        self._open = self._open or _Conversation(now_s, now_s)
        self._open.confirmed = correction
        self._answered(now_s, "yes")

    def unresolved(self, now_s: float) -> None:
        """The dialog gave up on some words, perhaps without ever asking."""
        self._open = self._open or _Conversation(now_s, now_s)

    def advance(self, now_s: float) -> None:
        if self._open and self._open.ended_s is not None and now_s > self._open.ended_s + _TAIL_S:
            self.finish(now_s)

    def finish(self, now_s: float) -> None:
        """Cut the open conversation now, also if it has not ended."""
        talk, self._open = self._open, None
        if talk:
            if talk.ended_s is None:
                talk.ended_s, talk.ending = now_s, "aborted"
            if clip := self._clip(talk, talk.ended_s):
                self._save(clip)
            self._last_end_s = talk.ended_s

    def _answered(self, now_s: float, word: str) -> None:
        """An answer by button becomes a word, so that the bag replays to the same end."""
        talk, said = self._open, self.history.said
        if talk and talk.asked_s is not None:
            if not said or said[-1].time_s <= talk.asked_s:
                said.append(Said(min(now_s, talk.ended_s or now_s), word))
            talk.asked_s = None

    def _opener(self, talk: _Conversation) -> Said | None:
        """The correction. None where the robot asked of its own accord, or about a command."""
        said = [each for each in self.history.said if each.time_s > self._last_end_s]
        last = [each for each in said if each.time_s <= talk.began_s + _ORDER_S][-1:]
        if last and (is_alarm(last[0].text) or not self.history.was_passed_on(last[0])):
            return last[0]
        return next(
            (s for s in said if talk.confirmed and s.text == talk.confirmed.utterance), None
        )

    def _clip(self, talk: _Conversation, ended_s: float) -> Clip | None:
        opener, yes = self._opener(talk), talk.confirmed
        if not opener or (talk.ending == "confirmed" and not yes):  # A lesson, or a place.
            return None
        command = yes.command if yes else self.history.command_before(opener.time_s)
        if not command:
            return None
        start_s = max(opener.time_s - opener.age_s - self._before_s, self._last_end_s + 1e-3)
        events = [
            event
            for event in self.history.excerpt(start_s, ended_s + _TAIL_S, command, opener)
            if event.time_s <= ended_s or not isinstance(event, Said)
        ]
        pictures = [event for event in events if isinstance(event, Picture)]
        key = nearest(pictures, yes.stamp_s if yes else 0)
        if not key:
            return None
        case: dict[str, Any] = {"u1": command, "u2": opener.text}
        case["label"] = (yes.label if yes else talk.label).strip() or None
        if yes and case["label"] and yes.box.area > 1:
            case |= {"target_box": yes.box.rounded(), "key_frame": pictures.index(key)}
            case["labels"] = "confirmed"
        if any(start_s <= tap_s <= ended_s for tap_s in self.history.taps_s):
            case["tags"] = ["tapped"]
        case["live"] = {
            "ending": "confirmed" if yes else talk.ending,
            "tries": talk.tries,
            "seconds": round(ended_s - opener.time_s, 1),
        }
        return Clip(events, case)
