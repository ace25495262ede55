"""From the chunks of a sentence to its tree of reasoning steps."""

from collections.abc import Callable
from dataclasses import replace

from mmec.correction.language.places import PLACING
from mmec.reference.language import lexicon
from mmec.reference.language.chunks import Chunk
from mmec.reference.language.expression import Expression, Kind, Referent, Step
from mmec.reference.language.grammar import FETCHING, GOING, LOOKING
from mmec.reference.language.noun_phrase import NounPhrases
from mmec.reference.language.whole_phrase import settle


class Reading(NounPhrases):
    """One pass over the chunks. A modifier goes to the nearest noun phrase that is still open."""

    def __init__(self, found: list[Chunk], kind_of: Callable[[str], str | None]) -> None:
        super().__init__(found, kind_of)
        self._ends = [0, *(chunk.span[1] for chunk in self.rest)]
        self._roots: list[Referent] = []
        self._open: list[Referent] = []
        self._waiting: list[Step] = []  # "On your left, take the cup."
        self._verb = self._viewer = ""
        self._negated = self._linked = False
        self._goal: tuple[Referent, Step, tuple[int, int]] | None = None
        self._joiner = ""  # The "and" that stands right before the next phrase.
        self._joined: dict[Referent, tuple[Referent, str]] = {}  # To which phrase, and by what.
        self._task: list[tuple[int, int]] = []
        while self.rest:
            self._read()
        self._end_clause()

    def expression(self, text: str) -> Expression:
        target = self._target()
        if target is None and self._waiting:
            target = Referent((0, len(text)))
        if target:
            target.steps += self._waiting
            settle(target)
        others = self._others(target) if target else []
        spans = sorted([*self._task, *(root.span for root in self._roots)])
        phrase = text[slice(*target.span)] if target else ""
        more = [Expression(each, text[slice(*each.span)], self._viewer, [], []) for each in others]
        task = [text[a:b] for a, b in spans]
        return Expression(target, phrase, self._viewer, task, self.unused, tuple(more))

    def _others(self, target: Referent) -> list[Referent]:
        """The phrases that are listed after `target`, up to the last "and"."""
        listed, others = [target], list[Referent]()
        for phrase, (before, joiner) in self._joined.items():
            if before is listed[-1] and phrase in self._roots:
                listed.append(phrase)
                others = listed[1:] if joiner == "and" else others
        name = next((each.name for each in [target, *others] if each.name), "")
        for each in [target, *others] if others else []:
            if name and not each.name and not each.is_pointed_at:  # "the red cup and the blue one"
                each.steps.append(Step(Kind.NAME, name))
        for each in others:
            self._roots.remove(each)
            settle(each)
        return others

    def _read(self) -> None:
        chunk = self.rest[0]
        if chunk.pause:
            del self._open[1:]
        joiner, self._joiner = self._joiner, ""
        if self._starts_modifier() and self._modifier():
            self._negated = False
        elif self.at_noun_phrase() or self._at_negated_words():
            self._noun_phrase(joiner)
        else:
            self._particle(self.take())

    def _at_negated_words(self) -> bool:
        return self.sees("not", "word") and (self._linked or not self._open)

    def _starts_modifier(self) -> bool:
        chunk = self.rest[0]
        if chunk.tag in ("order", "ordinal", "side") or self.sees("article", "order", "ordinal"):
            # "The left cup" opens a phrase; "the cup on the left" and "is the biggest" do not.
            return not self.noun_follows() and (bool(self._open) or chunk.tag == "side")
        return chunk.tag in ("relation", "from", "its", "there", "with", "than")

    def _particle(self, chunk: Chunk) -> None:
        if chunk.tag == "verb":
            self._end_clause()
            self._verb, self._open = chunk.text.split()[0], []
            while self.next_is("relation", "to") and self.rest[0].text in ("at", "to", "for", "on"):
                self.take()
        elif chunk.tag == "view":
            self._viewer = chunk.viewer
        elif chunk.tag == "not":
            self._negated = True
        elif chunk.tag == "is":
            self._linked = True
        elif chunk.tag == "and":
            del self._open[max(len(self._open) - 1, 1) :]
            opens = self.next_is("article", "this", "number", "name") or self._at_noun()
            self._joiner = "and" * (chunk.text == "and" and opens)
        elif chunk.text == "to" and (order := self._unmeasured()):
            self._landmarks(order, order.value)  # "the nearest cup to the bowl"
        elif chunk.tag == "to" and self._open and self.at_noun_phrase():
            self._goal, self._open = None, []  # What follows is where it goes, or who gets it.
            self._verb = "go"
        elif chunk.tag == "of" and self._open and self.at_noun_phrase():
            self._among(self._open[-1], self.noun_phrase())
        elif chunk.tag in ("unread", "bound", "no"):
            self.unused.append(chunk.text)

    def _at_noun(self) -> bool:
        return self.next_is("word") and lexicon.is_everyday(self.rest[0].text)

    def _noun_phrase(self, joiner: str = "") -> None:
        pause = self.rest[0].pause
        phrase, owner = self.noun_phrase(), self._open[-1] if self._open else None
        negated, linked, self._negated, self._linked = self._negated, self._linked, False, False
        if phrase.viewer:
            return
        if negated and (not owner or phrase.name or not linked or len(phrase.steps) != 1):
            step = Step(Kind.RELATION, "not", "same", [phrase], negated=True, optional=True)
            if owner and not phrase.name:
                phrase.steps += [each for each in owner.steps if each.kind is Kind.NAME]
            self._attach(step)
            self._open += [phrase] if owner else []
        elif owner and not joiner and (linked or not (phrase.name or phrase.pronoun)):
            # "the cup that is red"
            owner.steps += [replace(step, negated=step.negated != negated) for step in phrase.steps]
            self._extend()
        elif phrase.pronoun and self._roots:
            self._open = [self._roots[-1]]
            self._roots[-1].verb = max(self._roots[-1].verb, self._verb, key=_urgency)
            self._verb = "" if pause else self._verb
        else:
            if self._open and (joiner or pause == ","):
                self._joined[phrase] = self._open[0], joiner
            phrase.verb, self._open = self._verb, [phrase]
            self._roots.append(phrase)

    def _modifier(self) -> bool:
        linked, self._linked = self._linked, False
        while self.next_is("article"):
            self.take()
        chunk = self.take()
        step = Step(Kind.RELATION, chunk.text, chunk.value, viewer=chunk.viewer)
        step.negated = self._negated
        if chunk.tag == "there":
            owner = self._open[-1] if self._open else None
            if owner and not owner.is_pointed_at:
                self._attach(Step(Kind.DEMONSTRATIVE, chunk.text, optional=True))
        elif chunk.tag == "with":
            self._with(step)
        elif chunk.tag == "relation":
            self._relation(step, chunk, linked)
        elif chunk.tag == "than":
            orders = [s for each in self._open for s in each.steps if s.kind is Kind.ORDER]
            if orders and self.at_noun_phrase():
                orders[-1].than = self._anchor()
                self._extend()
                self._open.append(orders[-1].than)
        else:
            self._place(self.ranking(chunk, self._negated), chunk, linked)
        return True

    def _place(self, step: Step, chunk: Chunk, linked: bool) -> None:
        """A side or an order, with whatever completes it: "closest to the bowl"."""
        owner = self._open[-1] if self._open else None
        # "Second" belongs with "from the left", whatever stands between them.
        for each in reversed(self._open if chunk.tag == "from" else []):
            if any(earlier.kind is Kind.ORDER and not earlier.value for earlier in each.steps):
                del self._open[self._open.index(each) + 1 :]
                break
        self._attach(step)
        if owner and step.kind is Kind.SIDE and not linked:
            self._goal = self._open[-1], step, (chunk.span[0], self.end)
        if self.next_is("of") and self.sees_place(1):  # "on the left of the table"
            self.take()
            self.noun_phrase()
        elif step.value == "middle" and self.next_is("of") and self.at_noun_phrase(1):
            self.take()
            self._landmarks(step, "between")
        elif step.value in ("near", "far") and self._at_measure():
            self.take()
            self._landmarks(step, step.value)

    def _unmeasured(self) -> Step | None:
        """A "nearest" or "farthest" that the next phrase can complete."""
        steps = self._open[-1].steps if self._open and self.at_noun_phrase() else []
        return next((s for s in steps if s.value in ("near", "far") and not s.anchors), None)

    def _at_measure(self) -> bool:
        return bool(self.rest) and self.rest[0].text in ("to", "from") and self.at_noun_phrase(1)

    def _relation(self, step: Step, chunk: Chunk, linked: bool) -> None:
        owner = self._open[-1] if self._open else None
        if chunk.text == "from" and (order := self._unmeasured()):
            self._landmarks(order, order.value)  # "the farthest cup from me"
        elif not self.at_noun_phrase():
            if step.value == "back":
                self._attach(replace(step, kind=Kind.SIDE))
            elif step.value != "on":
                self._attach(replace(step, anchors=[self.pointed_at(chunk)], optional=True))
        elif step.value in ("left", "right", "front", "back") and self._is_part(chunk):
            self.noun_phrase()
            self._attach(replace(step, kind=Kind.SIDE))
        elif not owner and self._verb:  # "go near the window"
            self._noun_phrase()
        else:
            step.optional = step.value == "on"
            self._attach(step)
            self._landmarks(step, step.value)
            if owner and not linked:
                self._goal = owner, step, (chunk.span[0], self.end)

    def _is_part(self, chunk: Chunk) -> bool:
        """ "On the left of the table" is on the table; "to the left of the table" is not."""
        inside = chunk.text.split()[0] in ("on", "at", "in") and chunk.text != "in front of"
        return inside and self.sees_place(0)

    def _landmarks(self, step: Step, relation: str) -> None:
        owner = self._open[-1] if self._open else None
        anchors = [self._anchor(split=relation == "between")]
        while self.next_is("and") and self.at_noun_phrase(1) and self._continues(relation):
            self.take()
            anchors.append(self._anchor())
        for anchor, donor in zip(anchors, [*anchors[1:], owner], strict=True):
            if (
                donor
                and donor.name
                and anchor.steps
                and not anchor.name
                and not anchor.is_pointed_at
            ):
                anchor.steps.append(Step(Kind.NAME, donor.name, optional=True))  # "the blue one"
        step.anchors = anchors
        self._extend()
        last = anchors[-1]
        if owner and not last.viewer and not last.is_pointed_at:
            self._open += [] if last in self._roots or lexicon.is_place(last.name) else [last]

    def _continues(self, relation: str) -> bool:
        """Whether the phrase after "and" is one more landmark."""
        return relation == "between" or self.rest[1].tag in ("article", "this", "number")

    def _anchor(self, split: bool = False) -> Referent:
        anchor = self.noun_phrase(split)
        earlier = [root for root in self._roots if root not in self._open]
        if anchor.pronoun and earlier:
            self._roots.remove(earlier[-1])
            return earlier[-1]
        return self.pointed_at(Chunk("it", "", "it", anchor.span)) if anchor.pronoun else anchor

    def _with(self, step: Step) -> None:
        """ "With two cups behind it", or else a loose "with a handle"."""
        step.negated ^= step.value == "out"
        while self.at_noun_phrase() or self.next_is("bound", "no"):
            anchor, each = self.noun_phrase(), replace(step, value="with", optional=True)
            while self.next_is("is"):
                self.take()
            if self.next_is("relation", "its", "side"):
                where = self.take()
                each.word, each.value, each.viewer = where.text, where.value, where.viewer
                each.inverse, each.optional = True, where.value == "on"
                if self.next_is("it") and not self.rest[0].pause:
                    self.take()
            each.anchors = [anchor]
            self._attach(each)
            if not (self.next_is("and") and self.sees("and", "number", "article", "no")):
                break
            self.take()

    def _among(self, part: Referent, whole: Referent) -> None:
        """ "The biggest of the cups" is a cup, and "a glass of water" is a glass."""
        if part.name and lexicon.stem(part.name) != lexicon.stem(whole.name):
            whole.steps = [replace(step, optional=True) for step in whole.steps]
            if all(step.kind is Kind.NAME for step in whole.steps):
                whole.steps = [replace(step, kind=Kind.QUALITY) for step in whole.steps]
        said = {(step.kind, lexicon.stem(step.word)) for step in part.steps}
        part.steps += [s for s in whole.steps if (s.kind, lexicon.stem(s.word)) not in said]
        self._extend()

    def _attach(self, step: Step) -> None:
        (self._open[-1].steps if self._open else self._waiting).append(step)
        self._extend()

    def _extend(self) -> None:
        for referent in self._open:
            referent.span = referent.span[0], self.end

    def _end_clause(self) -> None:
        """In "put the cup on the plate", the last place is no part of the description."""
        if self._goal and self._verb in PLACING and self._roots:
            owner, step, span = self._goal
            if step in owner.steps:
                owner.steps.remove(step)
                root = self._roots[-1]
                root.span = root.span[0], max(end for end in self._ends if end <= span[0])
                self._task.append(span)
        self._goal = None

    def _target(self) -> Referent | None:
        """The object of the most urgent verb, with what other phrases say about the same thing."""
        target = max(self._roots, key=_importance, default=None)
        if target is None:
            return None
        at = self._roots.index(target)
        listed = [root for root, (_, joiner) in self._joined.items() if joiner]
        later = [r for r in self._roots[at + 1 :] if _urgency(r.verb) == 3 and r not in listed]
        later = [root for root in later if root.steps]
        if later and self._verb not in PLACING and later[-1].name in ("", target.name):
            target, at = later[-1], self._roots.index(later[-1])  # The last word on it counts.
        for root in list(self._roots):
            elsewhere = target.is_pointed_at and _urgency(root.verb) == 3
            same = not (target.name or elsewhere) or lexicon.stem(root.name) == lexicon.stem(
                target.name
            )
            said = {(step.kind, lexicon.stem(step.word)) for step in target.steps}
            news = [
                s for s in root.steps if s.anchors or (s.kind, lexicon.stem(s.word)) not in said
            ]
            kinds = {kind for kind, _ in said} - {Kind.RELATION, Kind.SIDE}
            if root is not target and root not in listed and same and _urgency(root.verb):
                if any(step.kind in kinds for step in news) or root.is_pointed_at:
                    continue
                target.steps += news
                self._roots.remove(root)
        self._roots.remove(target)
        return target


def _importance(root: Referent) -> tuple[int, bool, bool]:
    return _urgency(root.verb), _is_thing(root), root.verb in FETCHING


def _is_thing(root: Referent) -> bool:
    """In "give Anna the cup", Anna is not."""
    meanings = lexicon.meanings("name", root.name)
    return any("human" not in each.wider for each in meanings) if root.name else bool(root.steps)


def _urgency(verb: str) -> int:
    return 0 if verb in GOING else 1 if not verb else 2 if verb in LOOKING else 3
