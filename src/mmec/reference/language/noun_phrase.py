"""Noun phrases: "the two small red cups", "this one", "you"."""

from collections import deque
from collections.abc import Callable

from mmec.correction.language.english import PAIR, pattern
from mmec.reference.language import lexicon
from mmec.reference.language.chunks import Chunk
from mmec.reference.language.expression import Kind, Referent, Step

_HEADS = ("word", "name", "one")
_OPENERS = (*_HEADS, "article", "this", "number", "it", "viewer", "ordinal", "order")
_SHADES = ("dark", "light", "bright", "pale", "deep", "lime", "sky", "navy", "hot", "neon")
_SIDE_OPENERS = ("on", "to", "at", "in", "toward", "towards", "near", "by", "along")
_PAIR = pattern(rf"\b{PAIR}$")
_RANKS = {"last": -1, "penultimate": -2}


class NounPhrases:
    """Takes chunks off `rest`. `end` is the character at which the last one ended."""

    def __init__(self, chunks: list[Chunk], kind_of: Callable[[str], str | None]) -> None:
        self.rest: deque[Chunk] = deque()
        pause = ""
        for chunk in chunks:
            pause = pause or chunk.pause
            if chunk.tag != "filler":
                chunk.pause, pause = pause, ""
                self.rest.append(chunk)
        self.unused: list[str] = []
        self.end = 0
        self._kind_of = kind_of

    def take(self) -> Chunk:
        chunk = self.rest.popleft()
        self.end = chunk.span[1]
        return chunk

    def next_is(self, *tags: str) -> bool:
        return bool(self.rest) and self.rest[0].tag in tags

    def sees(self, first: str, *then: str) -> bool:
        return len(self.rest) > 1 and self.rest[0].tag == first and self.rest[1].tag in then

    def at_noun_phrase(self, ahead: int = 0) -> bool:
        if len(self.rest) <= ahead:
            return False
        chunk = self.rest[ahead]
        return chunk.tag in _OPENERS or _is_bare_side(chunk)

    def noun_follows(self) -> bool:
        """Whether the chunks ahead lead up to a noun, as those of "the second left cup" do."""
        for number, chunk in enumerate(self.rest):
            leads = chunk.tag in ("article", "ordinal", "order") or _is_bare_side(chunk)
            if not leads or (number and chunk.pause):
                return chunk.tag in _HEADS and not chunk.pause
        return False

    def sees_place(self, ahead: int) -> bool:
        """Whether a table, a room or the like is named next."""
        words = [chunk for chunk in list(self.rest)[ahead : ahead + 2] if chunk.tag != "article"]
        return bool(words) and words[0].tag == "word" and lexicon.is_place(words[0].text)

    @staticmethod
    def pointed_at(chunk: Chunk) -> Referent:
        return Referent(chunk.span, [Step(Kind.DEMONSTRATIVE, chunk.text)])

    @staticmethod
    def ranking(chunk: Chunk, negated: bool = False) -> Step:
        """The step for a side, a superlative or an ordinal."""
        step = Step(Kind.ORDER, chunk.text, chunk.value, viewer=chunk.viewer, negated=negated)
        if chunk.tag == "ordinal":
            step.value, step.number = "", _RANKS.get(chunk.value) or int(chunk.value)
        elif chunk.tag != "order":
            step.kind = Kind.SIDE
        return step

    def noun_phrase(self, split: bool = False) -> Referent:
        """Read one. With `split`, "and" ends it, as in "between the red and blue cups"."""
        phrase = Referent((self.rest[0].span[0], self.end))
        if self.next_is("it", "viewer"):
            chunk = self.take()
            phrase.viewer, phrase.pronoun = chunk.value, chunk.tag == "it"
        else:
            before = list(self.rest)
            self._determiners(phrase)
            self._describe(phrase, split)
            _quantify(phrase, before[: len(before) - len(self.rest)])
            if self.next_is("there") and not phrase.is_pointed_at:
                phrase.steps.append(Step(Kind.DEMONSTRATIVE, self.rest[0].text, optional=True))
            while self.next_is("there"):
                self.take()
        phrase.span = phrase.span[0], self.end
        return phrase

    def _determiners(self, phrase: Referent) -> None:
        extra = 0
        while self.next_is("article", "this", "number", "bound", "no"):
            chunk = self.take()
            if chunk.tag == "this":
                phrase.steps.append(Step(Kind.DEMONSTRATIVE, chunk.text))
            elif chunk.tag == "bound":
                readings = {"more": ("least", 1), "fewer": ("most", -1)}
                phrase.bound, extra = readings.get(chunk.value, (chunk.value, 0))
            elif chunk.tag != "article":
                phrase.number = int(chunk.value) + extra if chunk.tag == "number" else 0
            if self.rest and self.rest[0].pause:
                break

    def _describe(self, phrase: Referent, split: bool) -> None:
        words: list[Chunk] = []
        negated: set[str] = set()
        start, headless = self.end, False
        while self.rest and not headless:
            chunk = self.rest[0]
            listing = bool(words) and all(_listed_kind(each.text) for each in words)
            begun = bool(words) or self.end > max(start, phrase.span[0]) or bool(phrase.steps)
            if chunk.pause and begun and not (listing and chunk.pause == ","):
                break
            if chunk.tag in ("word", "name"):
                words.append(self.take())
            elif chunk.tag == "one":
                headless = bool(self.take())
            elif chunk.tag in ("order", "ordinal") or _is_bare_side(chunk):
                if words and not (listing and self.noun_follows()):
                    break
                if not self.noun_follows() and phrase.is_pointed_at:
                    break
                phrase.steps.append(self.ranking(self.take()))
            elif self.sees("not", "word") and (listing or not words):
                self.take()
                negated.add(self.rest[0].text)
            elif (listing and not split and self.sees("and", "word")) or (
                chunk.tag == "number" and not words
            ):
                self.take()
            else:
                break
        for step in self._attributes(words, headless):
            step.negated = bool({step.word, step.word.split()[0]} & negated)
            phrase.steps.append(step)

    def _attributes(self, words: list[Chunk], headless: bool) -> list[Step]:
        steps, nouns = [], []
        shade = ""
        for chunk, after in zip(words, [*words[1:], None], strict=False):
            kind = _listed_kind(chunk.text)
            is_noun = lexicon.is_everyday(chunk.text)
            if chunk.tag == "name":
                steps.append(Step(Kind.NAME, chunk.text))
            elif after and chunk.text in _SHADES and _listed_kind(after.text) == "color":
                shade = f"{chunk.text} "
            elif kind and not (is_noun and after is None and not headless):
                steps.append(Step(Kind(kind), shade + chunk.text))
                shade = ""
            elif is_noun or (after is None and not headless):
                nouns.append(chunk.text)
            elif (kind := self._kind_of(chunk.text)) or _modifies(chunk, headless):
                steps.append(Step(Kind(kind or Kind.QUALITY), chunk.text, optional=True))
            else:
                nouns.append(chunk.text)
        named = any(step.kind is Kind.NAME for step in steps)
        return steps + [Step(Kind.NAME, " ".join(nouns), optional=named)] * bool(nouns)


def _quantify(phrase: Referent, taken: list[Chunk]) -> None:
    """Set how many objects the chunks of `phrase` stand for, and whether any will do."""
    articles = [
        word for each in taken if each.tag in ("article", "this") for word in each.text.split()
    ]
    numbers = [int(each.value) for each in taken if each.tag == "number"]
    head = next((each for each in reversed(taken) if each.tag in _HEADS), None)
    single = bool(head and (head.tag == "name" or _PAIR.search(head.text)))
    plural = bool(head and not single and _is_plural(head, bool(articles)))
    plural |= bool({"all", "every", "each"} & set(articles)) or (
        not head and bool({"these", "those"} & set(articles))
    )
    one_of = "of" in articles and articles[0] in ("one", "any", "either")
    stated = 1 if one_of else 2 if "both" in articles else numbers[0] if numbers else None
    phrase.count = stated or (None if plural else 1)
    vague = bool(head and head.text in ("something", "anything"))
    opener = articles[0] if articles else "a" if numbers or vague else ""
    phrase.indefinite = one_of or opener in ("a", "an", "any", "some", "another", "either")


def _is_plural(head: Chunk, has_article: bool) -> bool:
    if head.tag == "one":
        return head.text in ("ones", "things", "objects", "items", "others")
    changed = lexicon.stem(head.text) != head.text
    return changed and (
        lexicon.is_everyday(head.text) or (has_article and head.token.tag_ == "NNS")
    )


def _is_bare_side(chunk: Chunk) -> bool:
    return chunk.tag == "side" and chunk.text.split()[0] not in _SIDE_OPENERS


def _listed_kind(word: str) -> str | None:
    kinds = ("color",) if lexicon.is_everyday(word) else ("color", "shape", "size")
    return next((kind for kind in kinds if lexicon.stem(word) in lexicon.known_words(kind)), None)


def _modifies(chunk: Chunk, headless: bool) -> bool:
    """By the parse: an adjective, rather than part of a compound name."""
    return headless or chunk.token.dep_ in ("amod", "advmod", "poss") or chunk.token.pos_ == "ADJ"
