"""Files with one JSON object on each line, checked against a pydantic model."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from mmec.errors import InputError

MAX_LINE_BYTES = 1 << 20
Model = TypeVar("Model", bound=BaseModel)


def read_lines(path: Path, model: type[Model]) -> Iterator[Model | InputError]:
    """Yield each line's object, or the error that names its fault. `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            lines = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
            for number, line in enumerate(lines, 1):
                place = f"{path}, line {number}"
                if len(line) > MAX_LINE_BYTES:
                    while line and not line.endswith(b"\n"):
                        line = file.readline(MAX_LINE_BYTES)
                    yield InputError(f"{place}: longer than {MAX_LINE_BYTES:,} bytes.")
                elif item := _parse(line, model, place):
                    yield item
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_file(path: Path, model: type[Model]) -> Model:
    """The one object that the whole file holds."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_LINE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return parse_text(data, model, str(path))


def parse_text(text: str | bytes, model: type[Model], place: str) -> Model:
    data = text.encode() if isinstance(text, str) else text
    item = _parse(data, model, place) if len(data) <= MAX_LINE_BYTES else None
    if item is None:
        raise InputError(f"{place} must hold 1 to {MAX_LINE_BYTES:,} bytes of JSON.")
    if isinstance(item, InputError):
        raise item
    return item


def _parse(line: bytes, model: type[Model], place: str) -> Model | InputError | None:
    try:
        text = line.decode("utf-8-sig").strip()
        return model.model_validate_json(text) if text else None
    except UnicodeDecodeError:
        return InputError(f"{place}: not UTF-8 text. Save the file as UTF-8.")
    except ValidationError as error:
        faults = (": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
        return InputError(f"{place}: {'; '.join(faults)}.")
