"""Pairs of utterances with their meaning, put together from the grammar."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from mmec.correction.meaning import ANSWERS, Act, Meaning
from mmec.training.grammar import Grammar
from mmec.training.speech import Utterance, parse, roughen, unmarked

NAMED_AGAIN = ("restated", "relesson", "placed")
"""The kinds of correction whose words say which of two objects they are about."""
RIVAL_SHARE = 0.15
"""Otherwise people mostly mean the one that is acted on, and this often the other."""

_CORRECTIONS = {"correction": 52, "described": 20, "restated": 19, "denial": 4}
_CORRECTIONS |= {"relesson": 3, "placed": 2}
_COMMANDS = {"request": 25, "deictic": 26, "negative": 16, "follow_up": 12, "remark": 21}
_FORMS = {"action": 48, "need": 30, "two": 13, "lesson": 2}
_PLAIN_FORMS = _FORMS | {"lesson": 0, "human": 6, "landmark": 4}
_PLACES = ("in", "on", "into", "onto", "next to", "under", "behind", "inside", "on top of")


@dataclass(frozen=True)
class Name:
    """What an object is called. A `bare` name takes no article."""

    text: str
    bare: bool = False


@dataclass(frozen=True)
class Dialogue:
    """`meant` is the role of the span in `u1` that a correction is about.

    `u2` may have a `phrase`: a description, a taught name, or what to point at.
    """

    kind: str
    act: Act
    u1: Utterance
    u2: Utterance
    confirming: bool = False
    meant: str = "name"

    @property
    def meaning(self) -> Meaning:
        if self.act is Act.CORRECTION:
            return Meaning(self.act, self.u1.span_text(self.meant))
        if self.act in ANSWERS and not self.confirming:
            return Meaning(Act.COMMAND)
        named = self.act in (Act.TEACH, Act.POINT)
        return Meaning(self.act, self.u2.span_text("phrase") if named else None)


class _Slots(dict[str, str]):
    """Values for the grammar's slots. Those in `makers` are made when first used."""

    def __init__(self, makers: dict[str, Callable[[], str]], **values: str) -> None:
        super().__init__(values)
        self._makers = makers

    def __missing__(self, key: str) -> str:
        self[key] = self._makers[key]()
        return self[key]


class Writer:
    """Without `rough`, utterances have no fillers or slips."""

    def __init__(self, grammar: Grammar, rng: Random, rough: bool = True) -> None:
        self._grammar, self._rng, self._rough = grammar, rng, rough

    def dialogue(self) -> Dialogue:
        """A random pair, of any act."""
        kind = self._pick(
            {"correction": 34, "command": 30, "answer": 18, "teach": 7, "point": 6, "stray": 7}
        )
        if kind == "correction":
            return self.correction(self.name(), self.name(), confirming=self._chance(0.25))
        name = self.name()
        u1, slots = self._first(name, self.name(), _FORMS)
        confirming = kind == "answer" or self._chance(0.2)
        act, kind, u2 = self._second(kind, slots, confirming)
        if kind == "stray_correction":
            u1 = self._say("no_object") if self._chance(0.8) else ""
        elif kind != "follow_up" and self._chance(0.03 if confirming else 0.35):
            u1 = self._say("remark") if self._chance(0.6) else ""
        elif kind == "follow_up" and self._chance(0.3):
            u1 = self._say("follow_up", slots)
        return Dialogue(kind, act, self._speak(u1), self._speak(u2), confirming)

    def correction(
        self,
        name: Name,
        other: Name,
        description: str | None = None,
        confirming: bool = False,
        described: bool | None = None,
    ) -> Dialogue:
        """A correction about `name`. The first utterance may mention `other` as well.

        `described` is given for a correction that comes with regions.
        """
        kind = self._pick(_CORRECTIONS)
        if described is not None and described != (kind == "described"):
            kind = "described" if described else "correction"
        if confirming and kind == "denial":
            kind = "correction"
        named, seen = kind in NAMED_AGAIN, described is not None
        second = kind == "placed" or self._chance(0.5 if named else RIVAL_SHARE * seen)
        forms = _FORMS | {"human": 0 if seen else 5, "landmark": 10 if named else 0}
        u1, slots = self._first(name, other, {"placed": 1} if kind == "placed" else forms, second)
        slots["DESC"] = f"<phrase:{description or self._say('description', slots)}>"
        if kind == "relesson":
            u2 = self._say("lesson", {"OBJ": slots["THE_SAME"], "BARE": slots["SAME"]})
        else:
            u2 = self._say(kind, slots)
        first = self._speak(u1)
        meant = "rival" if second and "rival" in first.spans else "name"
        return Dialogue(kind, Act.CORRECTION, first, self._speak(u2), confirming, meant)

    def name(self) -> Name:
        rule = self._pick({"common_name": 70, "proper_name": 24, "owned_name": 6})
        bare = rule == "owned_name" or (rule == "proper_name" and self._chance(0.85))
        return Name(self._say(rule), bare)

    def _first(
        self, name: Name, other: Name, forms: dict[str, int], second: bool = False
    ) -> tuple[str, _Slots]:
        """A command about `name`, and the slots with which the next utterance refers to it.

        The form "human" brings its own name. With `second`, `name` is the rival of two objects.
        """
        this, place = self._say("this_thing"), self._rng.choice(_PLACES)
        redo = self._say("fetch", {"X": this})
        form, plain = self._pick(forms), forms is _PLAIN_FORMS
        if form == "human":
            text = self._say("human_request")
            name = Name(parse(text).span_text("name") or "")
        elif form in ("two", "landmark", "placed"):
            rule = {"two": "two_objects", "placed": "placing"}.get(form, form)
            action = self._say(rule, {"X": "@1", "RIVAL": "@2", "ON": place})
            theme, rival = (other, name) if second else (name, other)
            filled = action.replace("@1", self._phrase(theme, "name"))
            text = self._command("request", DO=filled.replace("@2", self._phrase(rival, "rival")))
            redo = action.replace("@1", "it" if second else this)
            redo = redo.replace("@2", this if second else self._phrase(rival))
        elif form == "lesson":
            marked = {"OBJ": self._phrase(name, "name"), "BARE": f"<name:{name.text}>"}
            text = self._say("lesson", marked)
        else:
            where = f" {self._say('located')}" if self._chance(0.2) else ""
            target = self._phrase(name, "name") + where
            if form == "need":
                rule, bare = "need" if plain else "any_need", f"<name:{name.text}>"
                text = self._command(rule, OBJ=target, X=target, BARE=bare)
            else:
                action = self._say("plain_action" if plain else "action", {"X": "@1"})
                text = self._command("request", DO=action.replace("@1", target))
                redo = action.replace("@1", this)
        slots = self._slots(name, redo)
        slots.update(ON=place, OTHER=other.text)
        return text, slots

    def _slots(self, name: Name, redo: str) -> _Slots:
        words = name.text.split()
        shorten = len(words) > 1 and not name.bare and "of" not in words and self._chance(0.4)
        same = words[-1] if shorten else name.text
        article = "" if name.bare else self._rng.choice(("the ", "the ", "my "))

        def do(rule: str, target: Callable[[], str]) -> Callable[[], str]:
            return lambda: self._say(rule, {"X": target()})

        makers = {
            "NEW": lambda: self._new(name),
            "NEW_DO": do("plain_action", lambda: self._phrase(Name(self._new(name)))),
            "DO_THAT_NEW": do("plain_action", lambda: f"{self._say('that')} {self._new(name)}"),
            "FETCH_THIS_ONE": do("fetch", lambda: self._say("this_thing")),
            "HANDLE_THIS": do("handle", lambda: self._say("this_pronoun")),
            "HANDLE_SAME": do("handle", lambda: article + same),
        }
        return _Slots(makers, SAME=same, THE_SAME=article + same, REDO=redo)

    def _second(self, kind: str, slots: _Slots, confirming: bool) -> tuple[Act, str, str]:
        """A second utterance that is no correction: its act, its finer kind and its text."""
        if kind == "answer":
            kind = self._pick({"yes": 32, "no": 32, "abort": 22, "unsure": 14})
            rule = f"human_{kind}" if self._chance(0.15) else kind
            return Act.COMMAND if kind == "unsure" else Act(kind), kind, self._say(rule, slots)
        if kind == "stray" and not confirming:
            kind = self._pick({"correction": 20, "yes": 7, "no": 6, "abort": 5, "unsure": 2})
            act = Act.COMMAND if kind in ("correction", "unsure") else Act(kind)
            return act, f"stray_{kind}", self._say(f"stray_{kind}", slots)
        name = self.name()
        while set(name.text.lower().split()) & set(slots["SAME"].lower().split()):
            name = self.name()
        if kind == "teach":
            rule = "that_is" if not confirming and self._chance(0.15) else "lesson"
            marked = {"OBJ": self._phrase(name, "phrase"), "BARE": f"<phrase:{name.text}>"}
            return Act.TEACH, kind, self._say("lesson_opener") + " " + self._say(rule, marked)
        if kind == "point":
            where = f" {self._say('relation')}" if self._chance(0.3) else ""
            if self._chance(0.08):
                name = Name(slots["SAME"], slots["SAME"] == slots["THE_SAME"])
            target = {"X": self._phrase(Name(name.text + where, name.bare), "phrase")}
            if self._chance(0.1):
                return Act.POINT, kind, self._say("point_question", target)
            return Act.POINT, kind, self._command("request", DO=self._say("point", target))
        kind = self._pick(_COMMANDS)
        if kind != "request":
            return Act.COMMAND, kind, self._say(kind, slots)
        text = unmarked(self._first(name, self.name(), _PLAIN_FORMS)[0])
        return Act.COMMAND, kind, f"{self._say('then')} {text}"

    def _command(self, rule: str, **slots: str) -> str:
        opener = self._say("opener") if self._chance(0.22) else ""
        closer = self._say("closer") if self._chance(0.3) else ""
        return f"{opener} {self._say(rule, slots)} {closer}"

    def _phrase(self, name: Name, role: str = "") -> str:
        """The name with an article, marked if it has a role."""
        text = f"<{role}:{name.text}>" if role else name.text
        return text if name.bare or self._chance(0.04) else f"{self._say('determiner')} {text}"

    def _new(self, old: Name) -> str:
        while (new := self._say("common_name")).split()[-1] in old.text.split():
            pass
        return new

    def _speak(self, marked: str) -> Utterance:
        rough = self._rough and marked.strip()
        return parse(roughen(marked, self._grammar, self._rng) if rough else marked)

    def _say(self, rule: str, slots: dict[str, str] | None = None) -> str:
        return self._grammar.say(rule, self._rng, slots)

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _pick(self, weights: dict[str, int]) -> str:
        return self._rng.choices(list(weights), list(weights.values()))[0]
