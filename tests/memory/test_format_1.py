"""The files in `format_1/` were written by release 0.1.0, from the demo's objects. Keep them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from mmec.geometry import Box
from mmec.memory.exchange import export_objects, import_objects
from mmec.memory.looks import LookEncoder, crop_file
from mmec.memory.memory import Entry, Memory
from mmec.memory.store import Store
from mmec.reference.settings import ReferenceSettings
from mmec.regions.region import Region
from mmec.runtime.settings import RuntimeSettings
from support.demo import CASE, resting_frame

FOLDER = Path(__file__).with_name("format_1")
TAUGHT = {
    "C# book": "plant",
    "C++ book": "fork",
    "my mug": "mug",
    "your mug": "bowl",
    "Zoë": "toy figure",
}
ENTRIES = [Entry(name, 1, 1, int(name == "Zoë")) for name in TAUGHT]
ENCODER = LookEncoder(ReferenceSettings().look_model, RuntimeSettings())


@pytest.fixture(scope="module")
def crops():
    image = resting_frame().image
    return {o["name"]: crop_file(image, Region(Box(*o["box"]), (0, 0))) for o in CASE["objects"]}


@pytest.fixture
def old(tmp_path):
    return Memory(Store(Path(shutil.copy(FOLDER / "objects.sqlite", tmp_path))), ENCODER)


def assert_whole(memory, crops):
    assert memory.entries() == ENTRIES
    looks = ENCODER.of_crops([crops[thing] for thing in TAUGHT.values()])
    known = np.array([memory.recognise(name, looks)[0] for name in TAUGHT])
    assert ((known > 0.5) == np.eye(len(TAUGHT))).all()


def test_a_store_is_read_whole_and_reading_leaves_it_as_it_is(old, crops, tmp_path):
    assert_whole(old, crops)
    assert export_objects(old.store, tmp_path / "out") == 5
    assert old.store.path.read_bytes() == (FOLDER / "objects.sqlite").read_bytes()


def test_a_store_stays_whole_when_it_is_written_to(old, crops):
    old.teach("Zoë", [crops["fork"]], [crops["toy figure"]])
    assert old.undo() == "Zoë"
    assert_whole(again := Memory(Store(old.store.path), ENCODER), crops)
    assert again.forget("my mug") and old.knows("your mug") and not old.knows("my mug")


def test_an_export_is_imported_whole_and_adds_nothing_to_its_own_store(old, crops):
    for memory in Memory(Store(None), ENCODER), old:
        assert import_objects(memory, FOLDER / "objects.jsonl") == 5
        assert_whole(memory, crops)
