"""The full reading of an utterance: two models weigh its act, and closed word classes check it.

A sentence is taken for mmec's own only where nothing speaks against that.
"""

import math
from collections.abc import Callable
from dataclasses import replace

from mmec.correction.alarms import after_alarm, is_alarm, only_pauses
from mmec.correction.decoding import Reading
from mmec.correction.language import answers, lessons, places, steering, wanted
from mmec.correction.language.english import (
    PRONOUN,
    REFUSAL,
    pattern,
    pronoun_in,
    same_noun,
    words_of,
)
from mmec.correction.language.tidying import repaired, tidied
from mmec.correction.meaning import MODEL_ACTS, Act, Meaning
from mmec.correction.prompt import MAX_CHARACTERS, Span, check_length, quote
from mmec.geometry import softmax

_ASIDES = (Act.WAIT, Act.REPEAT, Act.CHAT)
# The classifier sees no first utterance, so several of its acts bear out one of VL-T5's.
_SUPPORT = {
    Act.CORRECTION: (Act.CORRECTION, Act.NO, Act.TEACH),
    Act.COMMAND: (Act.COMMAND, Act.ALARM, Act.FORGET, *_ASIDES),
    Act.TEACH: (Act.TEACH, Act.NO),
    Act.NO: (Act.NO, Act.CORRECTION),
    Act.ABORT: (Act.ABORT, Act.ALARM, Act.FORGET),
}
_LEAST = 0.003  # The classifier alone rules nothing out.
_SURE, _LIKELY = 0.8, 0.5
_LONGEST_WORDS = 40  # Nobody answers, corrects or teaches in more.
_SHORT_WORDS = 7
_STAND_IN = "bring me the thing"
_REFUSING = pattern(rf"\b{REFUSAL}\b")
_OF_THE_CHOICE = pattern(r"\b(?:ones?|wrong|meant?|other|not th(?:e|at|is))\b")
_REMARKING = pattern(
    r"\W*(?:(?:this|that|it)(?: one)?(?:'s| is| was| looks)|wh(?:at|o|ose|ich|y)(?:'s)?|how|is|are"
    r"|did)\b"
)
_CAUTIONING = pattern(r"\b(?:careful|gentl|slow)")
_WISHING = pattern(
    r"\b(?:where(?:'s)?|need|want|like|seen|lost|miss\w*|find)\b.* (?:my|the|an?|some) "
    r"|\bi(?:'m| am)? (?:need|want|after|looking for|could (?:use|do with)) "
)
_WHEREABOUTS = pattern(r"\b(?:it's|it is|the one) (?:next|on|in|by|near|behind|under|with)\b")
_THAT_IS = pattern(r"\W*(?:(?:no+|nope|nah|oh)\W+)?(?:that|it)(?:'s| is) (?:an?|my|just|\w+\S?s)\b")
_THANKING = pattern(r"\b(?:thanks?|cheers)\b")
_ADDING = pattern(r"^\W*(?:and|also|plus|then|now)\b|\b(?:too|as well|also)\W*$")


class Reader:
    """`model` is VL-T5, and `remarks` the classifier. Both should remember their last answers."""

    def __init__(
        self,
        model: Callable[[str, str, bool], Reading],
        remarks: Callable[[str], dict[Act, float]],
        yes_probability: float,
    ) -> None:
        self._model, self._remarks, self._yes_probability = model, remarks, yes_probability

    def read(self, u1: str, u2: str, confirming: bool) -> Meaning:
        if is_alarm(u2):
            return self._alarm(u1, u2)
        check_length(u1)
        check_length(u2)
        meaning = self._read(repaired(u1), tidied(u2), confirming)
        if meaning.act in (Act.WAIT, Act.REPEAT) and not confirming and words_of(tidied(u2)):
            return Meaning(Act.CHAT)  # With no question open, "hang on" is for the robot.
        return replace(meaning, label=_quoted(meaning.label, u1, u2))

    def name(self, u1: str) -> str | None:
        """What the command `u1` calls its object, if it names one."""
        return _quoted(self._name(repaired(u1), "no, this one", False), u1)

    def _alarm(self, u1: str, u2: str) -> Meaning:
        alarm = Meaning(Act.ALARM, pauses=only_pauses(u2))
        if max(len(u1), len(u2)) > MAX_CHARACTERS or not (rest := after_alarm(u2)):
            return alarm
        meaning = self.read(u1, rest, False)
        corrects = meaning.act in (Act.CORRECTION, Act.PLACE) or meaning.corrects
        if corrects and (alarm.pauses or _OF_THE_CHOICE.search(rest)):
            return replace(meaning, act=Act.ALARM, corrects=True)
        commands = meaning.act is Act.COMMAND and (meaning.place or self.name(rest))
        return replace(alarm, rest=rest) if commands else alarm

    def _read(self, first: str, said: str, confirming: bool) -> Meaning:
        if not (words := words_of(said)):
            return Meaning(Act.WAIT)
        if len(words) > _LONGEST_WORDS:
            return _command(said)
        if answers.is_plain_yes(said) or answers.is_plain_no(said):
            return Meaning(Act.YES if answers.is_plain_yes(said) else Act.NO)
        name = self._name(first, "no, this one", False)
        act, chance = self._act(first, said, confirming)
        if act is Act.TEACH and confirming and _THAT_IS.match(said):
            act = Act.NO  # "That's Emma's plate" names what the robot shows.
        return (
            lessons.forgetting(said, name, confirming)
            or _steered(said, name, confirming)
            or _placed(first, said, act)
            or self._unlisted(said, act)
            or (self._yes_and_more(first, said, act) if confirming else None)
            or self._correction(first, said, confirming, act)
            or self._named(first, said, confirming, act)
            or self._answer(said, act, chance)
            or self._passed_on(said)
        )

    def _act(self, first: str, said: str, confirming: bool) -> tuple[Act, float]:
        """The likeliest of VL-T5's acts, by the product of both models."""
        remarks, logits = self._remarks(said), self._model(first, said, confirming).acts
        support = [sum(remarks[each] for each in _SUPPORT.get(act, (act,))) for act in MODEL_ACTS]
        if answers.affirms(said):  # The classifier takes "yes, the red one" for a correction.
            support[MODEL_ACTS.index(Act.YES)] += remarks[Act.CORRECTION]
        chances = softmax(logits + [math.log(_LEAST + each) for each in support])
        return MODEL_ACTS[int(chances.argmax())], float(chances.max())

    def _name(self, first: str, said: str, confirming: bool) -> str | None:
        reading = self._model(first, said, confirming)
        span = reading.name() if reading.act is Act.CORRECTION else None
        name = quote(first, span) if span else None
        return None if name and pattern(rf"{PRONOUN}(?: one| thing| up)?").fullmatch(name) else name

    def _unlisted(self, said: str, act: Act) -> Meaning | None:
        """An alarm or a lesson taken back, in words that no list holds."""
        remarks = self._remarks(said)
        if remarks[Act.ALARM] > (_LIKELY if act in (Act.YES, Act.TEACH) else _SURE):
            return Meaning(Act.ALARM)
        forgets = remarks[Act.FORGET] > _SURE and lessons.speaks_of_memory(said)
        return Meaning(Act.FORGET) if forgets else None

    def _yes_and_more(self, first: str, said: str, act: Act) -> Meaning | None:
        for head, tail in answers.yes_and_more(said):
            if self._act(first, tail, True)[0] is not Act.COMMAND:
                continue
            remarks = self._remarks(tail)
            if remarks[Act.WAIT] + remarks[Act.REPEAT] > _LIKELY:
                return Meaning(Act.WAIT)
            for_the_robot = remarks[Act.COMMAND] > _LIKELY or _ADDING.search(tail)
            courtesy = _THANKING.search(tail) or len(words_of(tail)) < 3
            more = for_the_robot or _CAUTIONING.search(tail) or (act is Act.YES and not courtesy)
            if more and self._read(first, head, True).act is Act.YES:
                return Meaning(Act.YES, rest=tail, place=places.destination(tail))
        return None

    def _correction(self, first: str, said: str, confirming: bool, act: Act) -> Meaning | None:
        refusing, context = bool(_REFUSING.search(said)), first
        name = self._name(first, said, confirming) or self._name(first, "no, this one", False)
        if name is None and act in (Act.COMMAND, Act.NO, Act.CORRECTION):
            # VL-T5 finds no correction where the command names nothing: "pick that up".
            if not (confirming or refusing or pronoun_in(first)):
                return None
            context = _STAND_IN
            act = self._act(context, said, confirming)[0]
        if act is Act.TEACH and name and refusing and _THAT_IS.match(said):
            act = Act.CORRECTION
        bare = wanted.is_bare_description(said) and not _ADDING.search(said)
        described = act in (Act.COMMAND, Act.NO) and bare and (confirming or refusing)
        described &= not (act is Act.NO and _THAT_IS.match(said))
        if wanted.is_about_no_object(said) or not (described or act in (Act.CORRECTION, Act.NO)):
            return None
        span = self._model(context, said, confirming).description()
        meaning = wanted.correction(said, name, _characters(span))
        if act is Act.NO and not described:
            tells = meaning.wanted not in ("", f"the {name}") and meaning.label == name
            return meaning if tells and (span or _WHEREABOUTS.search(said)) else None
        says_more = meaning.deictic or meaning.wanted != f"the {name}" or "other" in said.lower()
        if confirming and not says_more:
            return Meaning(Act.NO)
        if not (confirming or refusing or meaning.deictic) and _stands_alone(said, meaning, name):
            return None
        return replace(meaning, label=meaning.label or pronoun_in(first))

    def _named(self, first: str, said: str, confirming: bool, act: Act) -> Meaning | None:
        span = self._model(first, said, confirming).phrase()
        if act not in (Act.TEACH, Act.POINT) or not span:
            return None
        label = quote(said, span)
        if act is Act.POINT:
            return Meaning(act, label, deictic=places.is_pointed(label))
        return (
            Meaning(act, label, deictic=True) if lessons.teaches(said, label) else Meaning(Act.CHAT)
        )

    def _answer(self, said: str, act: Act, chance: float) -> Meaning | None:
        if act is not Act.YES:
            return Meaning(act) if act in (Act.NO, Act.ABORT) else None
        agreed = self._remarks(said)[Act.YES] > _LIKELY and not answers.is_one_word(said)
        familiar = agreed or answers.affirms(said)
        if chance >= self._yes_probability and familiar:
            return Meaning(Act.YES)
        return Meaning(Act.REPEAT if familiar else Act.CHAT)  # A doubtful yes costs a question.

    def _passed_on(self, said: str) -> Meaning:
        remarks = self._remarks(said)
        if sum(remarks[act] for act in _ASIDES) > 0.6:
            act = max(_ASIDES, key=remarks.__getitem__)
            asks = act is Act.CHAT or said.lower().startswith("where")
            wishes = asks and act is not Act.REPEAT and _WISHING.search(said) and self.name(said)
            return _command(said) if wishes else Meaning(act)
        of_manner = _REFUSING.match(said) and wanted.is_about_no_object(said)
        remark = _REMARKING.match(said) and "," not in said and not self.name(said)
        command = _command(said)
        aside = (len(words_of(said)) == 1 or of_manner or remark) and not command.place
        return Meaning(Act.CHAT) if aside else command


def _command(said: str) -> Meaning:
    place = places.destination(repaired(said))
    return Meaning(Act.COMMAND, deictic=places.is_pointed(said), place=place)


def _steered(said: str, name: str | None, confirming: bool) -> Meaning | None:
    way = steering.toward(said, name or "", confirming)
    if not way or not (name or confirming):
        return None
    sized = f"{way} " * (way in ("bigger", "smaller"))
    meaning = Meaning(Act.CORRECTION, name, keeps_name=bool(name), toward=way)
    meaning = replace(meaning, wanted=f"the {sized}{name}" if name else "")
    if confirming or "one" in words_of(said) or any(same_noun(w, name or "") for w in said.split()):
        return meaning
    return replace(meaning, act=Act.CHAT, corrects=True)  # It may steer the robot's arm as well.


def _placed(first: str, said: str, act: Act) -> Meaning | None:
    old = places.destination(first)
    if not old or not (act is Act.CORRECTION or _REFUSING.search(said)):
        return None
    if not (place := places.other_place(said, old)):
        return None
    label = old.split()[-1] if any(same_noun(word, old) for word in place.split()[1:]) else None
    label = None if label and pattern(PRONOUN).fullmatch(label) else label
    return Meaning(Act.PLACE, label, deictic=places.is_pointed(place), place=place)


def _stands_alone(said: str, meaning: Meaning, name: str | None) -> bool:
    """With no word of refusal, a whole description is a request of its own."""
    return meaning.label != name or len(words_of(said)) > _SHORT_WORDS + 3 * (
        "one" in words_of(said)[:3]
    )


def _characters(span: Span | None) -> tuple[int, int] | None:
    return (span[0].start, span[1].end) if span else None


def _quoted(label: str | None, *utterances: str) -> str | None:
    """The longest ending of `label` that was said in one piece."""
    words = (label or "").split()
    endings = (" ".join(words[start:]) for start in range(len(words)))
    return next((each for each in endings if any(each in said for said in utterances)), None)
