"""Rooms that `mmec simulate` rendered, for benchmarks that look at each many times."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from mmec.benchmarks.reference_cases import Labelled
from mmec.geometry import Array, Box
from mmec.runtime.compiled import Compiled

SAME_IOU = 0.5


class Room(NamedTuple):
    """Somebody points at `target`, which is one of `things`."""

    path: Path
    things: list[Labelled]
    target: Labelled


def rooms(cases: Path) -> Iterator[Room]:
    """While a room is in use, no network runs twice on the same input."""
    for case in map(json.loads, cases.read_text("utf-8").splitlines()):
        if case.get("target_box"):
            things = [Labelled(e["name"], e["color"], Box(*e["box"])) for e in case["objects"]]
            target = max(things, key=lambda thing: thing.box.iou(Box(*case["target_box"])))
            with _remembering():
                yield Room(cases.parent / case["file"], things, target)


@contextmanager
def _remembering() -> Iterator[None]:
    run, known = Compiled.__call__, dict[object, list[Array]]()

    def remembered(network: Compiled, *inputs: Array) -> list[Array]:
        key = network, *((x.shape, zlib.crc32(np.ascontiguousarray(x).data)) for x in inputs)
        if key not in known:
            known[key] = run(network, *inputs)
        return [output.copy() for output in known[key]]

    with patch.object(Compiled, "__call__", remembered):
        yield
