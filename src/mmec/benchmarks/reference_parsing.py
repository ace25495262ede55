"""How many human-written sentences the parser reads with no word left unused.

`python -m mmec.benchmarks.reference_parsing LANGUAGE_FOLDER`
"""

import json
import sys
from pathlib import Path

from mmec.reference.grounder import Grounder
from mmec.reference.language import lexicon
from mmec.reference.language.expression import Expression, Kind
from mmec.reference.settings import ReferenceSettings
from mmec.runtime.settings import RuntimeSettings

_OBJECT_ROLES = ("Theme", "Phenomenon", "Sought_entity", "Device", "Containing_object")


def measure(folder: Path) -> dict[str, float]:
    parse = Grounder(ReferenceSettings(), RuntimeSettings()).parser.parse
    huric = list(map(json.loads, (folder / "huric_en.jsonl").read_text("utf-8").splitlines()))
    rows = (folder / "cmu_tabletop_blocks.tsv").read_text("utf-8").splitlines()[1:]
    commands = [parse(each["sentence"]) for each in huric]
    blocks = [parse(row.split("\t")[3]) for row in rows]
    heads = [
        {e["head"] for f in each["frames"] for e in f["elements"] if e["role"] in _OBJECT_ROLES}
        for each in huric
    ]
    named = [
        (each, words) for each, words in zip(commands, heads, strict=True) if words - _PRONOUNS
    ]
    results = {
        "HuRIC: no word unused": [not each.unused for each in commands],
        "HuRIC: the target is the labelled object": [
            bool(
                each.target
                and {word.lower() for word in words - {None}} & set(each.phrase.lower().split())
            )
            for each, words in named
        ],
        "CMU: no word unused": [not each.unused for each in blocks],
        "CMU: also no phrase set aside, and no noun but a block": list(map(_whole, blocks)),
    }
    return {f"{name} (of {len(hits)})": sum(hits) / len(hits) for name, hits in results.items()}


def _whole(expression: Expression) -> bool:
    """These scenes hold only blocks on a table, so any other name or quality is a misreading."""
    names = [step.word for step in expression.steps if step.kind in (Kind.NAME, Kind.QUALITY)]
    known = all(lexicon.stem(name) in ("block", "cube", "box", "table") for name in names)
    return bool(expression.steps) and known and not expression.unused and not expression.task


_PRONOUNS = {"it", "me", "you", "them", "us", "robot", "some", "one", None}

if __name__ == "__main__":
    for title, share in measure(Path(sys.argv[1])).items():
        print(f"{share:6.1%}  {title}")
