"""A random sentence generator, read from the files in `wording/`.

[rule]              starts a rule; each line below it is one alternative
3* text             an alternative that is three times as likely
, a, b, c           a line that starts with a comma lists several alternatives
(a|b|)              one of these, here possibly nothing
{rule}  {SLOT}      another rule, or a value that the caller gives
<role:text>         marks a span that the model must find
"""

import re
from collections.abc import Mapping
from importlib.resources import files
from random import Random

from mmec.errors import InputError

_CHOICE = re.compile(r"\(([^()]*)\)")
_REFERENCE = re.compile(r"\{(\w+)\}")
_WEIGHT = re.compile(r"(\d+)\* ")
_HELD_OUT = "held_out.txt"


class Grammar:
    """The wording files, plus the rules in `extra`.

    With `held_out`, the rules of `held_out.txt` replace those of the same name.
    """

    def __init__(self, extra: Mapping[str, list[str]], held_out: bool = False) -> None:
        folder = files("mmec.training") / "wording"
        self.rules = dict(extra)
        for file in sorted(folder.iterdir(), key=lambda file: file.name):
            if file.name != _HELD_OUT:
                self.rules |= parse_rules(file.read_text("utf-8"))
        if held_out:
            self.rules |= parse_rules((folder / _HELD_OUT).read_text("utf-8"))

    def say(self, rule: str, rng: Random, slots: Mapping[str, str] | None = None) -> str:
        """One expansion of `rule`, with its span marks still in it."""
        if slots is not None and rule.isupper():
            return slots[rule]
        if rule not in self.rules:
            raise InputError(f"The wording uses '{{{rule}}}', which no file defines.")
        text, choices = rng.choice(self.rules[rule]), 1
        while choices:
            text, choices = _CHOICE.subn(lambda match: rng.choice(match[1].split("|")), text)
        return _REFERENCE.sub(lambda match: self.say(match[1], rng, slots), text)


def parse_rules(text: str) -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    alternatives: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            alternatives = rules.setdefault(line.strip("[]"), [])
        elif line.startswith(","):
            alternatives += [item.strip() for item in line[1:].split(",")]
        elif weight := _WEIGHT.match(line):
            alternatives += [line[weight.end() :]] * int(weight[1])
        elif line and not line.startswith("#"):
            alternatives.append(line)
    return rules
