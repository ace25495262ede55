"""`mmec ground`, `mmec objects` and `mmec eval`, as a user runs them."""

import json
import os
import subprocess
import sys

import cv2
import pytest

from mmec.geometry import Box
from mmec.media.sources import frames
from mmec.reference.reasoning.simulated import cases
from support.demo import BAG, CASE, TOY, resting_frame

PROGRAM = (
    "import sys; from mmec.cli.main import main; status = main(); "
    "assert 'torch' not in sys.modules; sys.exit(status)"
)
BOXES = {each["name"]: Box(*each["box"]) for each in CASE["objects"]}


@pytest.fixture
def mmec(tmp_path):
    def run(*arguments, status=0):
        environment = os.environ | {"MMEC_STORE": str(tmp_path / "store.sqlite")}
        command = [sys.executable, "-c", PROGRAM, *map(str, arguments), "--device", "cpu"]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == status and "Traceback" not in result.stderr, result.stderr
        return result.stderr if status and "--batch" not in arguments else result.stdout

    return run


def batch(mmec, tmp_path, requests, status=0):
    (tmp_path / "requests").write_text("".join(json.dumps(each) + "\n" for each in requests))
    return list(map(json.loads, mmec("ground", "--batch", "requests", status=status).splitlines()))


def test_an_object_is_taught_found_after_it_moved_and_forgotten(mmec, tmp_path):
    cv2.imwrite(str(tmp_path / "before.png"), resting_frame().image)
    cv2.imwrite(str(tmp_path / "after.png"), list(frames(BAG))[-1].image)
    mmec("objects", "add", "Zoë", "before.png", "--box", *TOY)
    expected = {
        "point at zoe": Box(*CASE["moved_box"]),
        "the red thing left of ZOE": BOXES["mug"],
    }
    answers = batch(mmec, tmp_path, [{"file": "after.png", "expression": e} for e in expected])
    for answer, box in zip(answers, expected.values(), strict=True):
        assert Box(*answer["candidates"][0]["box"]).iou(box) > 0.5

    mmec("objects", "export", "objects.jsonl")
    mmec("objects", "forget", "the zoe")
    assert json.loads(mmec("objects", "list", "--json")) == {"objects": []}
    mmec("objects", "import", "objects.jsonl")
    assert "Zoë" in mmec("objects", "list")


def test_a_bad_request_gets_an_error_and_the_rest_go_on(mmec, tmp_path):
    good = next(cases(1, seed=0, test=True))
    bad = [
        {"expression": "the cup"},
        {"expression": "the cup", "file": "missing.jpg"},
        {"expression": "the cup", "scene": {"objects": [{"id": "a", "position": [0, 1]}]}},
    ]
    *errors, answer = batch(mmec, tmp_path, [*bad, good], status=1)
    for error, cause in zip(errors, ["file or scene", "missing.jpg", "position"], strict=True):
        assert cause in error["error"]
    assert answer["candidates"][0]["id"] == good["target_id"]
    assert not (tmp_path / "store.sqlite").exists()


def test_a_scene_file_gives_steps_as_text_and_as_a_picture(mmec, tmp_path):
    case = next(cases(1, seed=0, test=True))
    (tmp_path / "scene.json").write_text(json.dumps(case["scene"], indent=2), encoding="utf-8-sig")
    text = mmec("ground", "scene.json", case["expression"], "--picture", "steps.png")
    assert text.startswith("demonstrative") and case["target_id"] in text
    assert cv2.imread(str(tmp_path / "steps.png")).shape[1] > 1000


def test_eval_reports_accuracy_with_and_without_pointing(mmec, tmp_path):
    lines = [json.dumps(case) + "\n" for case in cases(24, seed=1, test=True)]
    (tmp_path / "cases.jsonl").write_text("".join(lines))
    gesture = json.loads(mmec("eval", "cases.jsonl", "--json"))["accuracy"]["gesture"]
    assert gesture["with_pointing"]["hits"] >= 11 > gesture["without_pointing"]["hits"]


def test_a_box_outside_the_picture_is_refused(mmec, tmp_path):
    cv2.imwrite(str(tmp_path / "photo.png"), resting_frame().image)
    error = mmec("objects", "add", "toy", "photo.png", "--box", 700, 0, 800, 50, status=1)
    assert "640 by 480" in error
