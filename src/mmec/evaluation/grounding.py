"""Accuracy on referring expressions: the second paper's table, with a row for each tag."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mmec.errors import InputError
from mmec.evaluation.markdown import Table
from mmec.evaluation.outcome import MAIN_IOU
from mmec.evaluation.rates import rate
from mmec.evaluation.tables import percent
from mmec.geometry import Box
from mmec.jsonl import read_lines
from mmec.pipeline.files import Files
from mmec.reference.grounding import Grounding
from mmec.reference.request import Request


class Line(Request):
    """A request of `mmec ground` with its answer. Without one, nothing should fit."""

    target_id: str | int | None = None
    target_box: tuple[float, float, float, float] | None = None
    tags: list[str] | None = None


class _Peek(BaseModel):
    expression: Any = None


def holds_expressions(case_file: Path) -> bool:
    first = next(read_lines(case_file, _Peek), None)
    return isinstance(first, _Peek) and first.expression is not None


def evaluate(files: Files, case_files: Iterable[Path]) -> dict[str, Any]:
    """A case that cannot be read is a miss. Cases of one recording should stand together."""
    errors, misses, results = [], [], []
    for number, (folder, line) in enumerate(list(_lines(case_files))):
        try:
            seeing, blind = (_ground(files, folder, line, pointing) for pointing in (True, False))
            hits = _is_right(seeing, line), _is_right(blind, line)
            answer = seeing.as_json()["candidates"][:1]
        except InputError as error:
            errors.append(str(error))
            hits, answer = (False, False), []
        results.append((["all", *(line.tags or ())], line.file or number, hits))
        if not hits[0]:
            misses.append(line.model_dump(exclude={"scene"}, exclude_none=True) | {"got": answer})
    accuracy = {
        tag: {
            setting: asdict(rate((key, hits[i]) for tags, key, hits in results if tag in tags))
            for i, setting in enumerate(["with_pointing", "without_pointing"])
        }
        for tag in dict.fromkeys(tag for tags, _, _ in results for tag in tags)
    }
    return {"accuracy": accuracy, "misses": misses, "errors": errors}


def table(summary: dict[str, Any]) -> Table:
    rows = [
        [tag, str(rates["with_pointing"]["count"]), *map(percent, rates.values())]
        for tag, rates in summary["accuracy"].items()
    ]
    header = ["Expressions", "Cases", "With pointing", "Without pointing"]
    return Table("The first candidate is right: percentages, with 95% intervals", header, rows)


def _lines(case_files: Iterable[Path]) -> Iterator[tuple[Path, Line]]:
    for case_file in dict.fromkeys(case_files):
        for line in read_lines(case_file, Line):
            if isinstance(line, InputError):
                raise line
            yield case_file.parent, line


def _ground(files: Files, folder: Path, line: Line, pointing: bool) -> Grounding:
    if line.scene:
        scene = line.scene if pointing else line.scene.model_copy(update={"track": None})
        return files.grounder.in_scene(line.expression, scene)
    return files.ground(folder / (line.file or ""), line.expression, line.excerpt, pointing)[0]


def _is_right(grounding: Grounding, line: Line) -> bool:
    first = next((grounding.objects[index] for index, _ in grounding.candidates), None)
    if isinstance(first, Box):
        return bool(line.target_box and first.iou(Box(*line.target_box)) > MAIN_IOU)
    return first == line.target_id and not line.target_box
