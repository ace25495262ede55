"""Changing one line of a case file, while a recorder or a labeller may be changing another."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from mmec.errors import InputError

NAME = "cases.jsonl"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def change(path: Path, old: dict[str, Any] | None, new: dict[str, Any] | None) -> None:
    """Replace the case `old`. Without `old`, add `new`; without `new`, remove `old`.

    All other lines keep their bytes. The file is replaced whole, so a crash leaves it as it was.
    A new one can be read by its owner alone.
    """
    path = path.resolve()
    with locked(path.parent):
        lines = path.read_bytes().splitlines(keepends=True) if path.exists() else []
        if lines and not lines[-1].endswith(b"\n"):
            lines[-1] += b"\n"
        place = len(lines) if old is None else _find(path, lines, old)
        lines[place : place + 1] = [json.dumps(new, ensure_ascii=False).encode() + b"\n"] * bool(
            new
        )
        with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
            try:
                file.writelines(lines)
                file.flush()
                os.fsync(file.fileno())
                if path.exists():
                    os.fchmod(file.fileno(), path.stat().st_mode)
                Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)


def _find(path: Path, lines: list[bytes], case: dict[str, Any]) -> int:
    for number, line in enumerate(lines):
        try:
            if json.loads(line) == case:
                return number
        except ValueError:
            continue
    raise InputError(f"That case has been changed in {path} meanwhile. Reload the page.")
