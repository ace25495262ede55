"""Case files: one labelled pair of utterances on each line."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from mmec.errors import InputError
from mmec.geometry import Box
from mmec.jsonl import read_lines
from mmec.media.stream import Excerpt

MAX_FAULTS_SHOWN = 10
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Line(BaseModel):
    """One line, as written. Unknown keys are ignored, and null is the same as absent."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    file: Annotated[Text, StringConstraints(pattern=r"^[^\x00]*$")]
    u1: Text | None = None
    u2: Text | None = None
    label: Text | None = None
    target_box: tuple[float, float, float, float] | None = None
    tags: tuple[Text, ...] | None = None
    start: float | None = Field(None, ge=0)
    end: float | None = Field(None, gt=0)
    image_topic: Text | None = None
    key_frame: int | None = Field(None, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.u1 is None) != (self.u2 is None):
            raise ValueError("give both u1 and u2, or neither for a bag that holds them")
        if (self.label is None) != (self.target_box is None):
            raise ValueError("give both label and target_box, or neither for no correction")
        if self.target_box and Box(*self.target_box).area <= 1:
            raise ValueError(
                f"target_box {list(self.target_box)} is not [x1, y1, x2, y2] in pixels"
            )
        if self.end and self.end <= (self.start or 0):
            raise ValueError("end must come after start")
        return self


@dataclass(frozen=True)
class Case:
    """The `number`-th case of `case_file`, counted from 1."""

    case_file: Path
    number: int
    line: Line

    @property
    def path(self) -> Path:
        return self.case_file.parent / self.line.file

    @property
    def excerpt(self) -> Excerpt:
        line = self.line
        return Excerpt(line.start or 0.0, line.end or math.inf, line.image_topic)

    @property
    def target(self) -> Box | None:
        return Box(*self.line.target_box) if self.line.target_box else None

    @property
    def tags(self) -> tuple[str, ...]:
        return self.line.tags or ()


def load_cases(case_files: Iterable[Path]) -> list[Case]:
    """Every line must be valid: a figure over an unknown part of the cases would mislead."""
    cases, faults = [], []
    for case_file in dict.fromkeys(case_files):
        lines = list(read_lines(case_file, Line))
        if not lines:
            faults.append(f"{case_file} holds no case.")
        for number, line in enumerate(lines, 1):
            if isinstance(line, InputError):
                faults.append(str(line))
            else:
                cases.append(Case(case_file, number, line))
    if len(faults) > MAX_FAULTS_SHOWN:
        faults[MAX_FAULTS_SHOWN:] = [f"... and {len(faults) - MAX_FAULTS_SHOWN} more."]
    if faults:
        raise InputError("\n".join(faults))
    return cases
