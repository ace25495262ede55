import random

import cv2
import numpy as np
import pytest

from mmec.errors import InputError
from mmec.geometry import Box
from mmec.memory.lessons import MAX_REFUSED, MAX_VIEWS
from mmec.memory.looks import LookEncoder, crop_file
from mmec.memory.memory import Entry, Memory
from mmec.memory.names import with_owner
from mmec.memory.store import Store
from mmec.reference.settings import ReferenceSettings
from mmec.regions.region import Region
from mmec.runtime.settings import RuntimeSettings
from support.demo import CASE, TOY, resting_frame
from support.looks import TextEncoder, crop, knows


@pytest.fixture
def memory(tmp_path):
    return Memory(Store(tmp_path / "objects.sqlite"), TextEncoder())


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


def test_more_is_asked_of_a_match_between_two_sharp_views():
    encoder = LookEncoder(ReferenceSettings().look_model, RuntimeSettings())
    image, chances = resting_frame().image, []
    for scale in 1, 3:
        picture = cv2.resize(image, None, fx=scale, fy=scale)
        toy = Region(Box(*np.multiply(TOY, scale)), (0, 0))
        [stored] = encoder.of_crops([crop_file(picture, toy)])
        assert stored[-1] == pytest.approx(toy.box.area**0.5, abs=0.5)
        (memory := Memory(Store(None), TextEncoder())).encoder.size_px = stored[-1]
        memory.teach("mine", [crop("mug")])
        chances += [memory.recognise("mine", memory.encoder.of_crops([crop("cup", like="mug")]))[0]]
    assert chances[1] < chances[0] < 0.97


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


@pytest.mark.parametrize("alike", [0.6, 0.8, 0.9])
def test_refusing_a_similar_object_leaves_another_lesson_as_it_is(memory, alike):
    memory.teach("mug", [crop("first")])
    memory.teach("mug", [crop("second")], [crop("third", like="first", alike=alike)])
    assert memory.entries() == [Entry("mug", 2, 2, 1)]
    assert knows(memory, "mug", "first") and knows(memory, "mug", "second")


def test_a_refusal_for_one_name_does_not_count_against_another(memory):
    memory.teach("cup", [crop("cup")])
    looks = memory.encoder.of_crops([crop("side of cup", 1, like="cup")])
    before = memory.recognise("cup", looks)[0]
    memory.teach("forky", [crop("toy")], [crop("side of cup", like="cup")])
    assert memory.recognise("cup", looks)[0] == before > 0.5


def test_a_lesson_whose_look_alike_was_refused_yields_to_the_newer(memory):
    memory.teach("forky", [crop("fork")])
    memory.teach("forky", [crop("toy")], [crop("side of fork", like="fork")])
    old, new = memory.recognise("forky", memory.encoder.of_crops([crop("fork"), crop("toy", 1)]))[0]
    assert old < 0.1 < 0.9 < new


def test_the_newest_lesson_wins_when_the_clock_is_set_back(memory, monkeypatch):
    for now, right, wrong in (9e8, "fork", "toy"), (5.0, "toy", "fork"), (4.0, "fork", "toy"):
        monkeypatch.setattr("time.time", lambda now=now: now)
        memory.teach("forky", [crop(right, now)], [crop(wrong, now)])
        assert knows(memory, "forky", right) and not knows(memory, "forky", wrong)


@pytest.mark.parametrize(
    "names",
    [
        ("my mug", "your mug"),
        ("mug", "my mug"),
        ("C++ book", "C# book"),
        ("C book", "C++ book"),
        ("1.2 l jug", "1/2 l jug"),
        ("$5 note", "€5 note"),
        ("★ mug", "♥ mug"),
        ("ปู", "ปี"),
        ("Gede 👩\u200d🎨", "Gede"),
    ],
)
def test_names_that_differ_are_kept_and_forgotten_apart(memory, names):
    for name in names:
        memory.teach(name, [crop(name)])
    assert not knows(memory, *names) and not knows(memory, *names[::-1])
    assert memory.forget(names[1]) and knows(memory, names[0], names[0])


def test_a_short_form_finds_each_name_but_forgets_none_by_a_guess(memory):
    memory.teach("my mug", [crop("red")])
    assert not memory.forget("your mug")
    memory.teach("your mug", [crop("blue")])
    assert knows(memory, "the mug", "red") and knows(memory, "the mug", "blue")
    with pytest.raises(InputError, match="'my mug' or 'your mug'"):
        memory.forget("the mug")


def test_a_label_gets_its_owner_from_the_sentence():
    said = "Bring MY blue mug, not your book"
    labels = [with_owner(label, said) for label in ("blue mug", "book", "mug", "my blue mug")]
    assert labels == ["my blue mug", "your book", "mug", "my blue mug"]


def tables(memory):
    with memory.store.reading() as db:
        return [
            sorted(db.execute(f"SELECT * FROM {name}")) for name in ("objects", "views", "names")
        ]


@pytest.mark.parametrize("seed", range(3))
def test_undoing_restores_every_row_after_a_restart(memory, seed):
    rng, undone = random.Random(seed), 0
    for number in range(45):
        shown, *others = rng.sample(["cup", "toy", *range(60)], 4)
        shown, others = rng.choice([("cup", others), (shown, ["cup", *others])])
        name, before = rng.choice(["forky", "forky", "cup"]), tables(memory)
        crops = [crop(str(shown), rng.randrange(40)) for _ in range(3)]
        memory.teach(name, crops, [crop(str(other), number) for other in others])
        if rng.random() < 0.3:
            restarted = Memory(Store(memory.store.path), TextEncoder())
            assert restarted.undo() == name and restarted.undo() is None
            assert tables(memory) == before
            undone += 1
    assert undone > 5


def test_an_old_lesson_is_not_undone_by_a_passing_word(memory):
    memory.teach("forky", [crop("toy")])
    assert memory.undo(within_s=0) is None and memory.undo(within_s=600) == "forky"


@pytest.mark.parametrize("name", ["", " ?! ", "x" * 201, "bell\a"])
def test_an_unusable_name_is_refused(memory, name):
    with pytest.raises(InputError, match="name"):
        memory.teach(name, [crop("toy")])
