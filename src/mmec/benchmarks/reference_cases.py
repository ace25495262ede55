"""Model-written expressions for pictures whose objects are labelled, as cases for `mmec eval`.

`python -m mmec.benchmarks.reference_cases ANNOTATIONS.json EVERY > CASES.jsonl` takes every
EVERY-th picture of a file in COCO's format. A picture from the simulator, whose objects have
colours, shows somebody who points at the first of them.
"""

import json
import math
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mmec.geometry import Box

_LEAST_PX = 20
_ABSENT = ["banana", "hammer", "teddy bear", "clock", "scissors", "laptop"]


class Labelled(NamedTuple):
    name: str
    color: str | None
    box: Box


def pictures(annotations: Path, every: int) -> Iterator[tuple[Path, list[Labelled]]]:
    coco = json.loads(annotations.read_text(encoding="utf-8"))
    names = {each["id"]: each["name"] for each in coco["categories"]}
    for image in coco["images"][::every]:
        labels = [each for each in coco["annotations"] if each["image_id"] == image["id"]]
        yield (
            annotations.resolve().parent / image["file_name"],
            [Labelled(names[e["category_id"]], e.get("color"), _box(*e["bbox"])) for e in labels],
        )


def expressions(things: list[Labelled]) -> Iterator[tuple[str, str, Box | None]]:
    """Each with its kind and its answer, where the labels leave no doubt."""
    seen = [each for each in things if each.box.area > _LEAST_PX**2 and each.name != "person"]
    for thing in seen:
        name, others = thing.name, [t for t in things if t.name == thing.name and t is not thing]
        gaps = [other.box.center[0] - thing.box.center[0] for other in others]
        if not others:
            yield "name", f"the {name}", thing.box
        elif min(map(abs, gaps)) > _LEAST_PX and len({gap > 0 for gap in gaps}) == 1:
            yield "order", f"the {'left' if gaps[0] > 0 else 'right'}most {name}", thing.box
        if others and thing.color and all(other.color != thing.color for other in others):
            yield "colour", f"the {thing.color} {name}", thing.box
        for anchor in seen:
            alone = [each.name for each in things].count(anchor.name) == 1
            if others and alone and _clearly_nearest(thing, others, anchor):
                yield "relation", f"the {name} next to the {anchor.name}", thing.box
    if things and things[0].color:
        pointed, rest = things[0], things[1:]
        yield "pointed", f"this {pointed.name}", pointed.box
        for thing in rest:
            others = [each for each in rest if each.name == thing.name and each is not thing]
            if thing in seen and others and _clearly_nearest(thing, others, pointed):
                yield "pointed-anchor", f"the {thing.name} beside this one", thing.box
    for name in [name for name in _ABSENT if all(each.name != name for each in things)][:2]:
        yield "absent", f"the {name}", None


def cases(annotations: Path, every: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(0)
    for path, things in pictures(annotations, every):
        found = list(expressions(things))
        for kind in dict.fromkeys(kind for kind, _, _ in found):
            of_kind = [each for each in found if each[0] == kind]
            for _, text, box in rng.sample(of_kind, min(len(of_kind), 3)):
                yield {"file": str(path), "expression": text, "target_box": box, "tags": [kind]}


def _clearly_nearest(thing: Labelled, others: list[Labelled], anchor: Labelled) -> bool:
    own, *rivals = (math.dist(each.box.center, anchor.box.center) for each in [thing, *others])
    return 2 * own < min(rivals) and own < 2 * (thing.box.width + anchor.box.width)


def _box(x: float, y: float, width: float, height: float) -> Box:
    return Box(x, y, x + width, y + height)


if __name__ == "__main__":
    for case in cases(Path(sys.argv[1]), int(sys.argv[2])):
        print(json.dumps(case))
