"""Learned objects as a file for another robot: one line of JSON for each object, with its crops."""

import base64
import json
import os
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal

from pydantic import Base64Bytes, BaseModel, Field

from mmec.errors import InputError
from mmec.jsonl import read_lines
from mmec.memory.memory import MAX_VIEWS, Memory
from mmec.memory.store import Store


class _Name(BaseModel):
    name: str
    refused: bool


class _Object(BaseModel):
    mmec_object: Literal[1]
    names: list[_Name] = Field(min_length=1)
    crops: list[Base64Bytes] = Field(min_length=1, max_length=MAX_VIEWS)


def export_objects(store: Store, path: Path) -> int:
    """Write the file, whole or not at all and for its owner only. Returns the objects in it."""
    if store.path and path.exists() and path.samefile(store.path):
        raise InputError(f"{path} is the store itself. Export to another file.")
    lines = []
    with store.reading() as db:
        for owner in db.execute("SELECT id FROM objects").fetchall():
            names = db.execute("SELECT name, refused FROM names WHERE object = ?", owner)
            crops = db.execute("SELECT crop FROM views WHERE object = ? ORDER BY id", owner)
            line = {
                "mmec_object": 1,
                "names": [{"name": name, "refused": bool(refused)} for name, refused in names],
                "crops": [base64.b64encode(crop).decode() for (crop,) in crops],
            }
            lines.append(json.dumps(line) + "\n")
    try:
        with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            try:
                file.writelines(lines)
                file.flush()
                os.fsync(file.fileno())
                Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return len(lines)


def import_objects(memory: Memory, path: Path) -> int:
    """Add all of the file's objects or, if a line is bad, none. Returns how many it holds."""
    objects = []
    for line in read_lines(path, _Object):
        if isinstance(line, InputError):
            raise InputError(f"This is no whole export of mmec's objects. {line}")
        objects.append((line.crops, [(each.name, each.refused) for each in line.names]))
    memory.merge(objects)
    return len(objects)
