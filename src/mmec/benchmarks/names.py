"""An everyday name in a picture, beside stock OWL-ViT: the time, and how often each is right."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import TypeVar

from mmec.benchmarks.reference_cases import expressions, pictures
from mmec.benchmarks.speed import Row
from mmec.benchmarks.speed_baselines import StockOwl
from mmec.errors import InputError
from mmec.evaluation.outcome import MAIN_IOU
from mmec.geometry import Box, Image
from mmec.media.sources import frames
from mmec.media.stream import Frame
from mmec.pipeline.files import Files
from mmec.reference.inventory import Inventory
from mmec.reference.picture import Sight

T = TypeVar("T")
_EVERY = 5


def names(files: Files, stock: StockOwl, annotations: Path, count: int) -> Iterator[Row]:
    """One name that is there and one that is not, in each of `count` labelled pictures."""
    cases: list[tuple[Image, str, Box | None]] = []
    for path, things in pictures(annotations, _EVERY):
        kinds = {kind: (text, box) for kind, text, box in expressions(things)}
        if kinds.keys() >= {"name", "absent"} and len(cases) < 2 * count:
            cases += [(next(frames(path)).image, *kinds[kind]) for kind in ("name", "absent")]
    if not cases:
        raise InputError(f"No picture of {annotations} has an object whose name is its alone.")
    mask_s, again_s = [], []

    def own(image: Image, text: str) -> tuple[Box | None, float]:
        grounder, memory = files.grounder, files.memory
        scene = Sight(Frame(image, 0)), Inventory(files.new_vision(), memory.encoder), memory
        (grounding, things), first_s = _timed(
            lambda: grounder.in_picture(grounder.parser.parse(text), *scene)
        )
        box = things[grounding.candidates[0][0]].box if grounding.candidates else None
        if box:
            mask_s.append(first_s + _timed(lambda: grounder.find(text, *scene))[1])
            again_s.append(_timed(lambda: grounder.find(text, *scene))[1])
        return box, first_s

    def other(image: Image, text: str) -> tuple[Box | None, float]:
        return _timed(lambda: stock.find(image, text.removeprefix("the ")))

    own(*cases[0][:2]), other(*cases[0][:2])  # The first run is slow.
    answers = [[find(image, text) for find in (own, other)] for image, text, _ in cases]
    for kind, part in ("that is there", slice(0, None, 2)), ("that is absent", slice(1, None, 2)):
        targets, by_method = (
            [case[2] for case in cases[part]],
            list(zip(*answers[part], strict=True)),
        )
        own_s, other_s = (median(seconds for _, seconds in each) for each in by_method)
        yield Row(f"a name {kind}, in a new picture", own_s, "s", other_s)
        for who, each in zip(("mmec", "stock OWL-ViT"), by_method, strict=True):
            right = sum(
                _is_right(box, target) for (box, _), target in zip(each, targets, strict=True)
            )
            yield Row(f"  {who} is right, of {len(targets)}", right, "cases")
    if again_s:
        yield Row("a name that is found, with its mask", median(mask_s), "s")
        yield Row("the same name again", median(again_s), "s")


def _is_right(box: Box | None, target: Box | None) -> bool:
    return box.iou(target) > MAIN_IOU if box and target else box is target


def _timed(job: Callable[[], T]) -> tuple[T, float]:
    began_s = perf_counter()
    return job(), perf_counter() - began_s
