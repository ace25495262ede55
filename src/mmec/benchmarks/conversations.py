"""Whole conversations in held-out wording, through the dialog that `mmec replay` runs.

`python -m mmec.benchmarks.conversations CASES.jsonl [PER_ROOM] [SEED]`, for bags from
`mmec simulate`. The person is scripted, and answers each question truthfully.
"""

import sys
from collections import Counter
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from random import Random

from mmec.benchmarks.reference_cases import Labelled
from mmec.benchmarks.rooms import SAME_IOU, Room, rooms
from mmec.geometry import Box
from mmec.media.stream import Excerpt
from mmec.memory.memory import Memory
from mmec.memory.store import Store
from mmec.pipeline.messages import Message
from mmec.pipeline.models import Models
from mmec.pipeline.playback import Playback
from mmec.pipeline.recording import Recording
from mmec.pointing.sampling import Strategy
from mmec.training.grammar import Grammar, parse_rules

_NAMES = ("Bolo", "Wobbles", "Kiki", "zorb", "Mr Tibbs", "flumpet")
_QUESTIONS = 3  # The person gives up after so many.
_AFTER_GESTURE_S = 10.0


class Conversation:
    """Each script returns whether things ended as the person meant.

    `vanished` holds the sentences that nothing followed, and `unasked` each object that was
    published or learned without the person's yes to it.
    """

    def __init__(self, models: Models, recording: Recording, room: Room, rng: Random) -> None:
        models.memory = Memory(Store(None), models.memory.encoder)
        self.log: list[Message] = []
        strategy = Strategy(models.preset.pointing.strategy)
        self._playback = Playback(models, recording, strategy, self.log.append)
        self._models, self._recording, self._room, self._rng = models, recording, room, rng
        self._name = rng.choice(_NAMES)
        self.vanished: list[str] = []
        self.unasked: list[str] = []
        self.never_offered = False

    def pointing(self) -> bool:
        self._correct_by_pointing(self._rng.choice(["this_one", "correction"]))
        return self._confirm(self._room.target) and self._learned() == [self._name.lower()]

    def chatting_between(self) -> bool:
        self._say("fetch", OBJ=self._name)
        self._say("small_talk")
        self._point_and_say("this_one")
        return self._confirm(self._room.target) and self._learned() == [self._name.lower()]

    def hesitating(self) -> bool:
        self._correct_by_pointing()
        self._say(self._rng.choice(["wait", "repeat"]))
        return self._confirm(self._room.target)

    def adding_a_task(self) -> bool:
        self._correct_by_pointing()
        task = GRAMMAR.say("task", self._rng)
        confirmed = self._confirm(self._room.target, "yes_and", TASK=task)
        return confirmed and task in self._texts("command")

    def giving_up(self) -> bool:
        self._correct_by_pointing()
        rule = self._rng.choice(["abort", "alarm"])
        text = self._say(rule)
        passed = rule == "abort" or text in self._texts("command")
        return passed and not self._playback.dialog.question and not self._texts("correction")

    def by_colour(self) -> bool:
        colours = Counter(thing.color for thing in self._room.things)
        meant = self._rng.choice(sorted(self._room.things, key=lambda t: colours[t.color])[:2])
        self._after_the_gesture(self._name)
        self._say("by_colour", COLOUR=meant.color or "")
        return self._confirm(meant)

    def by_another_noun(self) -> bool:
        named = {thing.name: thing for thing in self._room.things}
        wrong, meant = self._rng.sample(list(named.values()), 2)
        self._after_the_gesture(f"the {wrong.name}")
        self._say("other_noun", NOUN=meant.name, SAME=wrong.name)
        return self._confirm(meant) and not self._learned()

    def steering(self) -> bool:
        """The person means the neighbour of the object that they seem to point at."""
        target = self._room.target
        others = [thing for thing in self._room.things if thing is not target]
        meant = min(others, key=lambda thing: _sideways(thing.box, target.box))
        self._correct_by_pointing()
        if (shown := self._shown()) and shown.iou(meant.box) <= SAME_IOU:
            self._say("steer", SIDE="left" if meant.box.center[0] < shown.center[0] else "right")
        return self._confirm(meant)

    def teaching(self) -> bool:
        self._point_and_say("teach", BARE=self._name, OBJ=self._name)
        taught = self._confirm(self._room.target, published=False)
        if not (taught and self._learned() == [self._name.lower()]):
            return False
        self._say("forget")
        return not self._learned()

    def addressing_the_robot(self) -> bool:
        self._say("fetch", OBJ=self._name)
        text = self._point_and_say("for_the_robot")
        return text in self._texts("command") and not self._playback.dialog.question

    def _correct_by_pointing(self, rule: str = "this_one") -> None:
        self._say("fetch", OBJ=self._name)
        self._point_and_say(rule)

    def _point_and_say(self, rule: str, **slots: str) -> str:
        hold = self._recording.clearest
        self._playback.wait(hold.onset_s - self._playback.now_s if hold else 0)
        return self._say(rule, None, **slots)

    def _after_the_gesture(self, wanted: str) -> None:
        self._playback.wait(self._recording.stamps[-1] + _AFTER_GESTURE_S - self._playback.now_s)
        self._say("fetch", OBJ=wanted)

    def _confirm(
        self, meant: Labelled, rule: str = "yes", published: bool = True, **slots: str
    ) -> bool:
        """The person answers again only if the robot asks again."""
        offered = False
        for _ in range(_QUESTIONS):
            if not (shown := self._shown()):
                return False
            offered, lines = shown.iou(meant.box) > SAME_IOU, len(self._texts("speech"))
            self._say(rule if offered else "no", shown if offered else None, **slots)
            if self._texts("correction") if published else self._learned():
                return offered
            if len(self._texts("speech")) == lines:
                return False
        self.never_offered = not offered
        return False

    def _say(self, rule: str, agreed: Box | None = None, **slots: str) -> str:
        playback, dialog = self._playback, self._playback.dialog
        text, start, learned = GRAMMAR.say(rule, self._rng, slots), len(self.log), self._learned()
        playback.say(text)
        playback.until(lambda: not (dialog.busy or dialog.searching or dialog.pairing))
        playback.wait(0.2)
        since = self.log[start + 1 :]
        if not any(each["topic"] != "dialog/state" for each in since):
            self.vanished.append(text)
        boxes = [Box(*each["box"]) for each in since if each["topic"] == "correction"]
        wrong = any(not agreed or box.iou(agreed) <= SAME_IOU for box in boxes)
        if wrong or (not agreed and len(self._learned()) > len(learned)):
            self.unasked.append(text)
        return text

    def _shown(self) -> Box | None:
        question = self._playback.dialog.question
        return question.region.box if question else None

    def _texts(self, topic: str) -> list[str]:
        return [each.get("text", "") for each in self.log if each["topic"] == topic]

    def _learned(self) -> list[str]:
        return sorted(self._models.memory.names())


def _sideways(box: Box, other: Box) -> float:
    """The distance of two boxes, with a step up or down counted thrice."""
    across, up = (abs(a - b) for a, b in zip(box.center, other.center, strict=True))
    return float(across + 3 * up)


GRAMMAR = Grammar({}, held_out=True)
GRAMMAR.rules |= parse_rules(Path(__file__).with_suffix(".txt").read_text("utf-8"))
SCRIPTS: list[Callable[[Conversation], bool]] = [
    Conversation.pointing,
    Conversation.chatting_between,
    Conversation.hesitating,
    Conversation.adding_a_task,
    Conversation.giving_up,
    Conversation.by_colour,
    Conversation.by_another_noun,
    Conversation.steering,
    Conversation.teaching,
    Conversation.addressing_the_robot,
]


def measure(cases: Path, per_room: int = 30, seed: int = 0) -> dict[str, list[bool]]:
    models = Models(store=Store(None))
    results: dict[str, list[bool]] = {}
    for room in rooms(cases):
        recording = Recording(models, room.path, Excerpt())
        rng = Random(f"{seed} {room.path.name}")
        for script in islice(cycle(SCRIPTS), per_room):
            talk = Conversation(models, recording, room, rng)
            meant = script(talk)
            outcomes = {"as meant": meant, f"as meant: {script.__name__}": meant}
            outcomes |= {
                "nothing without a yes": not talk.unasked,
                "no sentence lost": not talk.vanished,
            }
            outcomes |= {} if talk.never_offered else {"as meant, unless never offered": meant}
            for title, good in outcomes.items():
                results.setdefault(title, []).append(good)
            if not all(outcomes.values()):
                said = [m for m in talk.log if m["topic"] in ("utterance", "speech")]
                lines = [f"[{m['text']}]" if m["topic"] == "speech" else m["text"] for m in said]
                print(room.path.name, script.__name__, " | ".join(lines), *talk.unasked, flush=True)
    return results


if __name__ == "__main__":
    for name, hits in sorted(measure(Path(sys.argv[1]), *map(int, sys.argv[2:])).items()):
        print(f"{sum(hits) / len(hits):6.1%}  {name} ({sum(hits)} of {len(hits)})")
