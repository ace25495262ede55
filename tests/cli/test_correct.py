"""`mmec correct`, `mmec understand` and the Python API, with the real models."""

import json
import re
from itertools import combinations
from pathlib import Path

import cv2
import pytest

from mmec.cli.main import main
from mmec.geometry import Box
from support.demo import BAG, TOY, pointing_frame, resting_frame

WORDS = {"u1": "bring me forky", "u2": "no, this one"}


def batch(command, tmp_path, capsys, data):
    (tmp_path / "requests.jsonl").write_bytes(data)
    status = main([command, "--batch", str(tmp_path / "requests.jsonl")])
    return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def lines(*requests):
    return "\n".join(map(json.dumps, requests)).encode()


def test_a_batch_answers_each_photo_in_order_whatever_its_size_or_side(tmp_path, capsys):
    image = pointing_frame().image
    pictures = {
        "mirrored.png": (image[:, ::-1], Box(640 - TOY.x2, TOY.y1, 640 - TOY.x1, TOY.y2)),
        "très grand.jpg": (cv2.resize(image, None, fx=2, fy=2), Box(*(2 * v for v in TOY))),
        "rest.jpg": (resting_frame().image, None),
    }
    for name, (pixels, _) in pictures.items():
        cv2.imwrite(str(tmp_path / name), pixels)
    requests = [{"file": name, **WORDS} for name in ["missing.jpg", *pictures]]
    requests.append({"file": "mirrored.png", "u1": "bring me forky", "u2": "then wash the pan"})
    status, (missing, *answers, rest, command) = batch(
        "correct", tmp_path, capsys, lines(*requests)
    )

    assert status == 1 and "missing.jpg" in missing["error"]
    for answer, (_, target) in zip(answers, pictures.values(), strict=False):
        boxes = [Box(*each["box"]) for each in answer["candidates"]]
        assert (answer["correction"], answer["label"], answer["pointing"]) == (True, "forky", True)
        assert boxes[0].iou(target) > 0.5 and len(boxes) <= 10
        assert all(first.iou(second) < 0.65 for first, second in combinations(boxes, 2))
        assert 0 < sum(each["score"] for each in answer["candidates"]) <= 1.001
    assert rest == {"correction": True, "label": "forky", "pointing": False, "candidates": []}
    assert command == {"correction": False, "label": None, "pointing": True, "candidates": []}


def test_a_bag_brings_its_own_utterances(tmp_path, capsys):
    assert main(["correct", str(BAG), "--json", "--picture", str(tmp_path / "choice.png")]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["label"] == "forky" and Box(*answer["candidates"][0]["box"]).iou(TOY) > 0.5
    assert cv2.imread(str(tmp_path / "choice.png")).shape == (480, 640, 3)


def test_requests_as_editors_save_them_and_bad_ones_among_them(tmp_path, capsys):
    good = [WORDS, {"u1": "bring me forky", "u2": "yes", "confirming": True}]
    saved = b"\xef\xbb\xbf" + lines(*good).replace(b"\n", b"\r\n\r\n") + b"\r\n"
    bad = [
        b"{",
        b"[]",
        b'{"u1": "a"}',
        b'{"u2": "\xff"}',
        b"x" * 2_000_000,
        lines({"u2": "a" * 9999}),
    ]
    status, answers = batch(
        "understand", tmp_path, capsys, saved + b"\n".join([*bad, lines(WORDS)])
    )
    correction = {"act": "correction", "label": "forky"}
    assert answers[:2] == [correction, {"act": "yes", "label": None}] and answers[-1] == correction
    assert status == 1 and [list(answer) for answer in answers[2:-1]] == [["error"]] * len(bad)


def test_the_python_example_of_the_docs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    cv2.imwrite(str(tmp_path / "photo.jpg"), pointing_frame().image)
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], {})
    assert capsys.readouterr().out.startswith("forky")


@pytest.mark.parametrize(
    "arguments", [["correct"], ["correct", "a.jpg", "only u1"], ["understand"]]
)
def test_missing_arguments_are_named(arguments, capsys):
    assert main(arguments) == 1
    assert capsys.readouterr().err.startswith("mmec: Give")
