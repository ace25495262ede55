"""Sentences and names written by people. `docs/training.md` lists the files and their licences."""

import csv
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mmec.errors import InputError

_MARKUP = re.compile(r"<[^>]*>|[<>{}()|\[\]]|\bxxx\b")
# Sentences with these words may answer or correct, and their sets do not say whether they do.
_MAY_RESPOND = re.compile(
    r"\b(yes|yeah|yep|no|nope|not|ok|okay|sure|right$|correct|stop|cancel|wait|never|forget|sorry|"
    r"one|ones|other|mean|meant|wrong|point|show|good|great|perfect|nice|is|that's|thats|it's)\b",
    re.IGNORECASE,
)
_OBJECT_ROLES = {
    ("Bringing", "Theme"),
    ("Taking", "Theme"),
    ("Placing", "Theme"),
    ("Giving", "Theme"),
    ("Releasing", "Theme"),
    ("Locating", "Sought_entity"),
    ("Change_operational_state", "Device"),
    ("Closure", "Containing_object"),
    ("Closure", "Container_portal"),
}
_ARTICLES = {"the", "a", "an", "my", "your", "some", "this", "that", "our", "his", "her", "all"}
_PRONOUNS = {"it", "them", "me", "one", "this", "that"}


def human_rules(folder: Path, held_out: bool) -> dict[str, list[str]]:
    """Grammar rules made of the sets that may train: their training part, or the rest."""
    try:
        return _rules(folder, held_out)
    except (KeyError, ValueError) as error:
        raise InputError(f"A set in '{folder}' lacks a column or is damaged: {error!r}") from error


def _rules(folder: Path, held_out: bool) -> dict[str, list[str]]:
    intents: dict[str, list[str]] = {}
    for file in ("clinc150_subset.tsv", "hwu64_general.tsv"):
        for row in table(folder / file):
            if (row["split"] != "train") == held_out:
                intents.setdefault(row["intent"], []).append(_plain(row["utterance"]))
    robot = [json.loads(line) for line in _lines(folder / "huric_en.jsonl")]
    robot = [row for row in robot if (zlib.crc32(row["sentence"].encode()) % 5 == 0) == held_out]
    spoken = [row["utterance"] for row in table(folder / "scout_robot_repairs.tsv")]
    spoken += [row["u1"] for row in table(folder / "minecraft_msdc_pairs.tsv")]
    nouns = [row["name"] for row in table(folder / "vg_objects.tsv")]
    nouns += [re.sub(r"_?\(.*", "", row["name"]) for row in table(folder / "lvis_v1.tsv")]
    rules = {
        "noun": [_plain(noun.replace("_", " ")) for noun in nouns],
        "adjective": [_plain(row["name"]) for row in table(folder / "vg_attributes.tsv")],
        "human_request": [text for row in robot for text in _marked(row)],
        "human_command": [_plain(row["sentence"]) for row in robot] + intents.get("oos", []),
        "human_talk": [
            text
            for text in map(_plain, spoken)
            if 3 <= len(text.split()) <= 25 and not _MAY_RESPOND.search(text)
        ],
    }
    for rule, names in {
        "human_yes": ("yes", "affirm"),
        "human_no": ("no", "negate"),
        "human_abort": ("cancel", "commandstop"),
        "human_unsure": ("maybe", "repeat", "greeting", "explain", "dontcare"),
        "human_chat": ("greeting", "goodbye", "repeat", "explain", "confirm"),
        "human_wait": ("maybe",),
        "human_repeat": ("repeat",),
        "human_small_talk": ("greeting", "goodbye", "thank_you"),
    }.items():
        rules[rule] = [text for name in names for text in intents.get(name, [])]
    said = rules["human_command"] + rules["human_talk"] + rules["human_chat"]
    rules["human_word"] = sorted({w for text in said for w in text.lower().split() if w.isalpha()})
    if empty := [rule for rule, texts in rules.items() if not texts]:
        raise InputError(f"The sets in '{folder}' give no sentences for {', '.join(empty)}.")
    return rules


def table(path: Path) -> list[dict[str, str]]:
    """A TSV file with a header and no quoting."""
    return list(csv.DictReader(_lines(path), delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def _lines(path: Path) -> list[str]:
    try:
        return [line for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read '{path}': {error}") from error


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).split())


def _marked(row: dict[str, Any]) -> Iterator[str]:
    """A HuRIC command that acts on one object, with that object's name marked."""
    tokens: list[str] = row["tokens"]
    objects = [
        element
        for frame in row["frames"]
        for element in frame["elements"]
        if (frame["frame"], element["role"]) in _OBJECT_ROLES and element["head"] not in _PRONOUNS
    ]
    if len(objects) == 1 and objects[0]["head"] in tokens[objects[0]["start"] : objects[0]["end"]]:
        start = objects[0]["start"]
        end = tokens.index(objects[0]["head"], start) + 1
        while start < end - 1 and tokens[start] in {"for", *_ARTICLES}:
            start += 1
        if tokens[end : end + 1] not in (["of"], ["and"]):
            name = " ".join(tokens[start:end])
            yield " ".join([*tokens[:start], f"<name:{name}>", *tokens[end:]])
