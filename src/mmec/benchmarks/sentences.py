"""How single sentences are read, in wording that trained nothing.

`python -m mmec.benchmarks.sentences LANGUAGE_FOLDER [COUNT] [--misses]`
"""

import sys
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

from mmec.correction.corrector import Corrector
from mmec.correction.meaning import Act, Meaning
from mmec.correction.settings import CorrectionSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.training.corpora import human_rules, table
from mmec.training.dialogues import Writer
from mmec.training.grammar import Grammar
from mmec.training.speech import unmarked
from mmec.training.validation import COMMAND_SETS

_COMMAND = "bring me the cup"
_KEPT = (Act.CORRECTION, Act.TEACH, Act.PLACE, Act.FORGET)
# "Stop all this" calls the question off just as well by being an alarm.
_RIGHT = {"abort": (Act.ABORT, Act.ALARM), "wait": (Act.WAIT, Act.CHAT, Act.REPEAT)}
_RIGHT |= {"small_talk": (Act.CHAT, Act.WAIT)}


class Case(NamedTuple):
    measure: str
    u1: str
    u2: str
    confirming: bool
    right: Callable[[Meaning], bool]


def commands(folder: Path, grammar: Grammar, count: int, rng: Random) -> Iterator[Case]:
    """Each human-written command, after another of its set."""
    sets = {file: [row[key] for row in table(folder / file)] for file, key in COMMAND_SETS.items()}
    sets["huric_en.jsonl"] = [unmarked(text) for text in grammar.rules["human_request"]]
    for file, texts in sets.items():
        drawn = rng.sample(texts, min(count + 1, len(texts)))
        for u1, u2 in pairwise(drawn):
            yield Case(f"reaches command: {file}", u1, u2, False, lambda m: m.act not in _KEPT)


def answers(grammar: Grammar) -> Iterator[Case]:
    """Every held-out phrase once, as an answer to the robot's question."""
    rules = ["yes", "no", "abort", "human_yes", "human_no", "human_abort"]
    for rule in [*rules, "alarm", "wait", "repeat", "small_talk", "forget"]:
        kind = rule.removeprefix("human_")
        acts = _RIGHT.get(kind) or (Act(kind),)
        for text in grammar.rules[rule]:
            yield Case(rule, _COMMAND, text, kind != "forget", _is_one_of(acts))
            if kind not in ("yes", "forget"):
                yield Case("no false yes", _COMMAND, text, True, lambda m: m.act is not Act.YES)


def templates(grammar: Grammar, count: int, rng: Random) -> Iterator[Case]:
    """Corrections, lessons and requests to point, with slips and odd names."""
    writer, left = (
        Writer(grammar, rng),
        dict.fromkeys((Act.CORRECTION, Act.TEACH, Act.POINT), count),
    )
    while any(left.values()):
        dialogue = writer.dialogue()
        named = dialogue.act is not Act.CORRECTION or dialogue.kind in ("correction", "restated")
        if left.get(dialogue.act) and named and dialogue.meant == "name":
            left[dialogue.act] -= 1
            texts, right = (dialogue.u1.text, dialogue.u2.text), _is_like(dialogue.meaning)
            yield Case(f"{dialogue.act}, with the exact label", *texts, dialogue.confirming, right)


def measure(folder: Path, count: int = 300, misses: bool = False) -> dict[str, list[bool]]:
    corrector, rng = Corrector(CorrectionSettings(), RuntimeSettings()), Random(0)
    grammar = Grammar(human_rules(folder, held_out=True), held_out=True)
    cases = [*commands(folder, grammar, count, rng), *answers(grammar)]
    results: dict[str, list[bool]] = {}
    for case in cases + list(templates(grammar, count // 2, rng)):
        meaning = corrector.read(case.u1, case.u2, case.confirming)
        results.setdefault(case.measure, []).append(case.right(meaning))
        if misses and not case.right(meaning):
            print(f"{case.measure}: {case.u1!r}, {case.u2!r}: {meaning.act} {meaning.label!r}")
    return results


def _is_one_of(acts: tuple[Act, ...]) -> Callable[[Meaning], bool]:
    """ "Wait, that's not it" is passed on as an alarm, and refuses the object as well."""
    return lambda m: m.act in acts or (Act.NO in acts and m.corrects and not m.deictic)


def _is_like(wanted: Meaning) -> Callable[[Meaning], bool]:
    return lambda m: (
        (Act.CORRECTION if m.corrects else m.act, m.label) == (wanted.act, wanted.label)
    )


if __name__ == "__main__":
    size = next((int(each) for each in sys.argv[2:] if each.isdigit()), 300)
    for title, hits in measure(Path(sys.argv[1]), size, "--misses" in sys.argv).items():
        print(f"{sum(hits) / len(hits):6.1%}  {title} ({sum(hits)} of {len(hits)})")
