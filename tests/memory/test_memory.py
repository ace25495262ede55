import pytest

from mmec.errors import InputError
from mmec.geometry import Box
from mmec.memory.exchange import export_objects, import_objects
from mmec.memory.looks import LookEncoder, crop_file
from mmec.memory.memory import MAX_REFUSED, MAX_VIEWS, Entry, Memory
from mmec.memory.store import Store
from mmec.reference.settings import ReferenceSettings
from mmec.regions.region import Region
from mmec.runtime.settings import RuntimeSettings
from support.demo import CASE, resting_frame
from support.looks import TextEncoder, crop


@pytest.fixture
def memory(tmp_path):
    return Memory(Store(tmp_path / "objects.sqlite"), TextEncoder())


def knows(memory, name, thing, like=None):
    looks = memory.encoder.of_crops([crop(thing, "unseen", like)])
    return memory.recognise(name, looks)[0][0] > 0.5


@pytest.mark.parametrize("said", ["café cup", "CAFE CUP", "the Cafe-cup", " my  cafe\u0301_cup!"])
def test_a_name_matches_whatever_its_case_accents_or_article(memory, said):
    memory.teach("My Café Cup", [crop("cup")])
    assert knows(memory, said, "cup") and not knows(memory, said, "fork")


def test_an_object_may_have_several_names_and_a_name_several_objects(memory):
    for name, thing, view in [("forky", "toy", 0), ("spork", "toy", 1), ("forky", "twin", 0)]:
        memory.teach(name, [crop(thing, view)])
    assert memory.entries() == [Entry("forky", 2, 3, 0), Entry("spork", 1, 2, 0)]
    assert memory.forget("FORKY") and not memory.forget("forky")
    assert knows(memory, "spork", "toy") and not knows(memory, "forky", "toy")


def test_look_alikes_with_names_of_their_own_are_told_apart(memory):
    memory.teach("left", [crop("shoe")])
    memory.teach("right", [crop("other", like="shoe")])
    assert knows(memory, "left", "shoe") and not knows(memory, "left", "other", like="shoe")
    assert knows(memory, "right", "other", like="shoe") and not knows(memory, "right", "shoe")


def test_a_refused_look_alike_is_not_taken_for_the_object(memory):
    memory.teach("mine", [crop("mug")])
    assert knows(memory, "mine", "other", like="mug")
    memory.teach("mine", [crop("mug", 1)], [crop("other", like="mug")])
    assert knows(memory, "mine", "mug") and not knows(memory, "mine", "other", like="mug")


def test_the_same_shape_in_another_colour_is_another_object():
    encoder = LookEncoder(ReferenceSettings().look_model, RuntimeSettings())
    memory, red = Memory(Store(None), encoder), resting_frame().image
    mug = Region(
        next(Box(*o["box"]) for o in CASE["objects"] if o["name"] == "mug").grown(-6), (0, 0)
    )
    memory.teach("mine", [crop_file(red, mug)])
    dim, blue = (red * 0.7).astype("uint8"), red[..., ::-1].copy()
    known = [
        memory.recognise("mine", encoder.of_segment(each, mug)[None])[0] for each in (dim, blue)
    ]
    assert known[0] > 0.9 and known[1] < 0.1


def test_a_later_correction_overrides_a_wrong_lesson(memory):
    memory.teach("forky", [crop("fork")], [crop("toy")])
    memory.teach("forky", [crop("toy", 1)], [crop("fork", 1)])
    assert knows(memory, "forky", "toy") and not knows(memory, "forky", "fork")


def test_views_and_refusals_stay_bounded(memory):
    for number in range(40):
        memory.teach("toy", [crop("toy", number)] * 2, [crop(f"other {number}")])
    assert memory.entries() == [Entry("toy", 1, MAX_VIEWS, MAX_REFUSED)]


def test_another_model_recomputes_the_features_from_the_crops(memory):
    memory.teach("toy", [crop("toy")])
    assert knows(Memory(Store(memory.store.path), TextEncoder("newer")), "toy", "toy")


def test_an_export_moves_everything_and_may_be_imported_twice(memory, tmp_path):
    memory.teach("forky", [crop("toy"), crop("toy", 1)], [crop("fork")])
    assert export_objects(memory.store, tmp_path / "out") == 2
    other = Memory(Store(None), TextEncoder("another"))
    for _ in range(2):
        import_objects(other, tmp_path / "out")
    assert other.entries() == memory.entries()
    assert knows(other, "forky", "toy")


def test_an_export_that_was_cut_short_imports_nothing(memory, tmp_path):
    memory.teach("forky", [crop("toy")], [crop("fork")])
    export_objects(memory.store, path := tmp_path / "out")
    path.write_bytes(path.read_bytes()[:-50])
    other = Memory(Store(None), TextEncoder())
    with pytest.raises(InputError, match="line 2"):
        import_objects(other, path)
    assert not other.names()


def test_an_export_does_not_replace_the_store(memory):
    with pytest.raises(InputError, match="store itself"):
        export_objects(memory.store, memory.store.path)


@pytest.mark.parametrize("name", ["", " ?! ", "x" * 201, "bell\a"])
def test_an_unusable_name_is_refused(memory, name):
    with pytest.raises(InputError, match="name"):
        memory.teach(name, [crop("toy")])
