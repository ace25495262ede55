"""Learned objects as a file for another robot: one line of JSON for each object, with its crops."""

import base64
import json
import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal

from pydantic import Base64Bytes, BaseModel, Field, FiniteFloat

from mmec.errors import InputError
from mmec.jsonl import read_lines
from mmec.memory.lessons import MAX_VIEWS, Label
from mmec.memory.memory import Memory
from mmec.memory.names import checked_key, lesson_key
from mmec.memory.store import Store

_LAST_TIME = 1e11  # In the year 5138. A later lesson must still be able to be newer.


class _Name(BaseModel):
    name: str
    refused: bool
    time: FiniteFloat = Field(0.0, le=_LAST_TIME)


class _Object(BaseModel):
    mmec_object: Literal[1]
    names: list[_Name] = Field(min_length=1)
    crops: list[Base64Bytes] = Field(min_length=1, max_length=MAX_VIEWS)
    store: str = ""


def export_objects(store: Store, path: Path) -> int:
    """Write a file whole or not at all, and for its owner only. Returns the objects in it.

    A link is followed, and a pipe or a device is written to.
    """
    lines = []
    with store.reading() as db:
        (identity,) = db.execute("SELECT id FROM identity").fetchone()
        keys = {key for (key,) in db.execute("SELECT key FROM names")}
        for owner in db.execute("SELECT id FROM objects").fetchall():
            names = db.execute("SELECT name, refused, time FROM names WHERE object = ?", owner)
            crops = db.execute("SELECT crop FROM views WHERE object = ? ORDER BY id", owner)
            line = {
                "mmec_object": 1,
                "store": identity,
                "names": [{"name": n, "refused": bool(r), "time": t} for n, r, t in names],
                "crops": [base64.b64encode(crop).decode() for (crop,) in crops],
            }
            lines.append(json.dumps(line) + "\n")
    if not lines:
        there = store.path and store.path.exists()
        cause = f"The store {store.path} is empty" if there else "There is no store"
        where = f" at {store.path}" if store.path and not there else ""
        raise InputError(f"{cause}{where}, so {path} was not written. Is MMEC_STORE right?")
    try:
        if path.is_file():
            _check_replaceable(path, identity, keys)
        elif path.exists():
            path.write_text("".join(lines))
            return len(lines)
        _replace(Path(os.path.realpath(path)), lines)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return len(lines)


def import_objects(memory: Memory, path: Path) -> int:
    """Add all of the file's objects or, if a line is bad, none. Returns how many it holds."""
    objects: list[tuple[list[bytes], list[Label]]] = []
    for line in read_lines(path, _Object):
        if isinstance(line, InputError):
            raise InputError(f"This is no whole export of mmec's objects. {line}")
        try:
            for each in line.names:
                checked_key(each.name)
        except InputError as error:
            raise InputError(f"{path}, object {len(objects) + 1}: {error}") from error
        labels = [Label(" ".join(n.name.split()), n.refused, n.time) for n in line.names]
        objects.append((line.crops, labels))
    if not objects:
        raise InputError(f"{path} is empty, so it is no export of mmec's objects.")
    memory.merge(objects)
    return len(objects)


def _check_replaceable(path: Path, identity: str, keys: set[str]) -> None:
    with path.open("rb") as file:
        if file.read(15) == b"SQLite format 3":
            raise InputError(f"{path} is a database or the store itself. Export to another file.")
    for line in read_lines(path, _Object):
        if isinstance(line, InputError) or line.store == identity:
            return
        if lost := [each.name for each in line.names if lesson_key(each.name) not in keys]:
            raise InputError(
                f"{path} holds '{lost[0]}', which this store lacks, so it may be another store's "
                "backup. Check MMEC_STORE, or import or remove the file first."
            )


def _replace(path: Path, lines: Iterable[str]) -> None:
    with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        try:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
