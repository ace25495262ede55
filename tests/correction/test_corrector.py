"""The shipped model, compiled."""

import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import save_file

from mmec.correction.corrector import Corrector
from mmec.correction.meaning import Act, Meaning, Resolution
from mmec.correction.settings import CorrectionSettings
from mmec.errors import InputError, ModelError
from mmec.geometry import Box
from mmec.regions.region import Region
from mmec.regions.siglip import RegionEncoder
from mmec.runtime.settings import RuntimeSettings

CPU = RuntimeSettings(device="cpu")
SIZE = (640, 480)
BALLS = {"red": (30, 30, 210), "green": (40, 170, 40), "blue": (200, 70, 20)}


@pytest.fixture(scope="module")
def encoder():
    return RegionEncoder(CPU)


@pytest.fixture(scope="module")
def balls(encoder):
    """Three balls that tie on the prior."""
    image, boxes = np.full((480, 640, 3), 190, np.uint8), []
    for index, colour in enumerate(BALLS.values()):
        x = 120 + 200 * index
        cv2.circle(image, (x, 240), 60, colour, -1, cv2.LINE_AA)
        boxes.append(Box(x - 60, 180, x + 60, 300))
    features = encoder.encode(image, boxes)
    return [Region(b, b.center, 0.3, f) for b, f in zip(boxes, features, strict=True)]


@pytest.mark.parametrize(
    ("u1", "u2", "act", "label"),
    [
        ("bring me forky", "no, I meant this one", "correction", "forky"),
        ("BRING ME FORKY", "NO THIS ONE", "correction", "FORKY"),
        ("um could you uh fetch my Crème Brûlée 🙏", "this one 👉", "correction", "Crème Brûlée"),
        ("Where's Zoë's blue lunch box?", "It's over here.", "correction", "Zoë's blue lunch box"),
        ("get the Чебурашка", "no, that one", "correction", "Чебурашка"),
        ("take the mug on the shelf to Anna", "no, the red one", "correction", "mug"),
        ("put the cup on the plate", "no, this one", "correction", "cup"),
        ("put the cup on the plate", "no, this plate", "correction", "plate"),
        ("bring me forky", "this is forky", "correction", "forky"),
        ("bring me the cup", "this is Forky", "teach", "Forky"),
        (None, "remember this as my travel mug", "teach", "travel mug"),
        (None, "point at the cube beside this one", "point", "cube beside this one"),
        ("bring me the cup", "put this in the fridge", "command", None),
        ("bring me the cup", "give me that book", "command", None),
        ("bring me the cup", "no sugar in my tea", "command", None),
        ("bring me the cup", "say hello to Anna", "command", None),
        ("bring me the cup", "yes", "command", None),
        ("bring me the cup", "stop", "command", None),
        ("go forward", "no, left", "command", None),
        (None, "no, this one", "command", None),
        ("", "", "command", None),
        ("bring me the cup", "🙂", "command", None),
    ],
)
def test_understand(corrector, u1, u2, act, label):
    assert corrector.understand(u1, u2) == Meaning(Act(act), label)


@pytest.mark.parametrize(
    ("act", "answers"),
    [
        ("yes", ["yes", "Yep!", "that's the one", "yes, this one"]),
        ("no", ["no", "not that one", "yeah, no", "that's not it"]),
        ("abort", ["stop", "never mind", "oh, forget it"]),
        ("correction", ["no, this one", "no, the red one"]),
        ("command", ["maybe", "okay, go to the kitchen", "turn right", "stop the music", ""]),
    ],
)
def test_answers_to_the_robots_question(corrector, act, answers):
    acts = {answer: corrector.understand("get forky", answer, True).act for answer in answers}
    assert acts == dict.fromkeys(answers, act)


@pytest.mark.parametrize(("text", "act"), [("no", "no"), ("Stop!", "abort"), ("go on", "command")])
def test_an_answer_to_no_question_is_told_apart_on_request(corrector, text, act):
    assert corrector.understand("get forky", text, strays=True).act == act


@settings(max_examples=25)
@given(st.text(max_size=60), st.text(max_size=60))
def test_any_text_has_a_meaning_in_the_persons_own_words(corrector, u1, u2):
    meaning = corrector.understand(u1, u2)
    assert meaning.act not in (Act.YES, Act.NO, Act.ABORT)
    assert (meaning.label or "") in (u1 if meaning.act is Act.CORRECTION else u2)


def test_bad_utterances(corrector, balls):
    with pytest.raises(InputError, match="1000 characters"):
        corrector.understand(None, "no " * 1_000_000)
    with pytest.raises(InputError, match="names nothing"):
        corrector.resolve("…", "no, this one", balls, SIZE)


@pytest.mark.parametrize("colour", BALLS)
def test_a_description_decides_a_tie(corrector, balls, colour):
    resolution = corrector.resolve("bring me Zibbo", f"no, the {colour} one", balls, SIZE)
    assert resolution.label == "Zibbo"
    assert resolution.scores[list(BALLS).index(colour)] > 0.6


def test_an_unknown_name_leaves_the_prior_alone(corrector, balls):
    regions = [replace(b, prior=prior) for b, prior in zip(balls, (0.1, 0.6, 0.2), strict=True)]
    scores = corrector.resolve("bring me Zibbo", "no, this one", regions, SIZE).scores
    assert scores == pytest.approx((0.1, 0.6, 0.2), abs=0.08)


def test_a_region_with_no_feature_keeps_about_its_share(corrector, balls):
    blank = [replace(ball, feature=np.zeros_like(ball.feature)) for ball in balls]
    scores = corrector.resolve(
        "bring me Zibbo", "no, this one", [balls[0], *blank[1:]], SIZE
    ).scores
    assert scores == pytest.approx((0.3, 0.3, 0.3), abs=0.08)
    scores = corrector.resolve("bring me the ball", "no, the red one", blank, SIZE).scores
    assert scores == pytest.approx((0.3, 0.3, 0.3), abs=0.08)


def test_after_anticipating_a_command_its_correction_encodes_no_text(corrector, balls, monkeypatch):
    corrector.anticipate("")
    corrector.anticipate("pass me the quibbler")
    monkeypatch.setattr(corrector.text, "_network", None)
    resolution = corrector.resolve("pass me the quibbler", "no, the red one", balls, SIZE)
    assert resolution.label == "quibbler"


def test_order_mirroring_and_scale_change_no_score(corrector, balls):
    regions = [replace(b, prior=prior) for b, prior in zip(balls, (0.2, 0.4, 0.3), strict=True)]
    words = "get the ball", "no, this one"
    scores = corrector.resolve(*words, regions, SIZE).scores
    assert corrector.resolve(*words, regions[::-1], SIZE).scores == scores[::-1]
    mirrored = [
        replace(r, box=Box(1280 - 2 * r.box.x2, 2 * r.box.y1, 1280 - 2 * r.box.x1, 2 * r.box.y2))
        for r in regions
    ]
    assert corrector.resolve(*words, mirrored, (1280, 960)).scores == pytest.approx(
        scores, abs=0.01
    )


@pytest.mark.parametrize("count", [0, 1, 36, 50])
def test_any_number_of_regions(corrector, balls, count):
    regions = [replace(balls[i % 3], prior=0.9 * 0.5 ** (i + 1)) for i in range(count)]
    resolution = corrector.resolve("get forky", "no, this one", regions, SIZE)
    assert len(resolution.scores) == count
    assert sum(resolution.scores) <= 1
    assert all(score >= 0 for score in resolution.scores)
    assert count or resolution == Resolution("forky", ())


def test_on_real_photos_the_look_says_which_of_two_objects_is_meant(
    corrector, encoder, shared_data
):
    coco = json.loads((shared_data / "objects" / "annotations.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    files = {image["id"]: image["file_name"] for image in coco["images"]}
    labels = defaultdict(list)
    for label in coco["annotations"]:
        labels[names[label["category_id"]]].append(label)
    regions = {}
    for name in ("laptop", "teddy bear", "banana"):
        label = max(labels[name], key=lambda label: label["area"])
        image = cv2.imread(str(shared_data / "objects" / files[label["image_id"]]))
        x, y, width, height = label["bbox"]
        feature = encoder.encode(image, [Box(x, y, x + width, y + height)])[0]
        regions[name] = Region(Box(200, 200, 300, 300), (250, 250), 0.9, feature)
    for first, second in permutations(regions, 2):
        for seen in (first, second):
            command = f"put the {first} next to the {second}"
            assert corrector.resolve(command, "no, this one", [regions[seen]], SIZE).label == seen


def test_unusable_weights(tmp_path):
    save_file({"x": np.zeros(1)}, tmp_path / "other.safetensors")
    (tmp_path / "text.safetensors").write_text("not weights")
    for change, message in [
        ({"weights": str(tmp_path / "missing")}, "Cannot read"),
        ({"weights": str(tmp_path / "text.safetensors")}, "Cannot read"),
        ({"weights": str(tmp_path / "other.safetensors")}, "not a file that `mmec train` wrote"),
        ({"backbone": "google/flan-t5-base"}, "trained with the backbone 'google/flan-t5-small'"),
    ]:
        with pytest.raises(ModelError, match=message):
            Corrector(CorrectionSettings(**change), CPU)


@pytest.mark.usefixtures("corrector")
def test_the_compiled_model_needs_no_torch():
    program = """
import sys
from mmec.correction.corrector import Corrector, CorrectionSettings, RuntimeSettings
Corrector(CorrectionSettings(), RuntimeSettings(device="cpu")).understand("get it", "no")
print([name for name in ("torch", "transformers") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
