import json

import cv2
import pytest

from mmec.cli.main import main
from mmec.errors import ModelError
from mmec.regions.weights import SHIPPED, Weights
from support.demo import CASE, pointing_frame, resting_frame


def train(folder, frame, box):
    cv2.imwrite(str(folder / "photo.png"), frame.image)
    case = {"file": "photo.png", "u1": "get Bo", "u2": "no", "label": "Bo", "target_box": box}
    (folder / "cases.jsonl").write_text(json.dumps(case))
    cases = str(folder / "cases.jsonl")
    return main(["train", str(folder / "run"), "--model", "ranker", "--cases", cases, "--json"])


def test_own_cases_give_weights_that_load(tmp_path, capsys):
    assert train(tmp_path, pointing_frame(), CASE["target_box"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["shipped"]["proposed"] == report["fitted"]["cases"] == 1
    own, shipped = Weights.load(report["weights"]), Weights.load()
    assert own.picture != shipped.picture
    assert (own.space, own.whole) == (shipped.space, shipped.whole)  # A photo has no depth.


def test_cases_that_teach_nothing_are_refused(tmp_path, capsys):
    assert train(tmp_path, resting_frame(), [0, 0, 5, 5]) == 1
    assert "No case can be learned from" in capsys.readouterr().err
    assert not (tmp_path / "run" / "ranker.json").exists()


@pytest.mark.parametrize(
    "old, new, cause",
    [('"fan"', '"fun"', "fan"), ("mmec-ranker-1", "x", "format"), ("{", "[", "Cannot read")],
)
def test_spoilt_weights_are_refused_with_the_cause(tmp_path, old, new, cause):
    (tmp_path / "w.json").write_text(SHIPPED.read_text().replace(old, new, 1))
    with pytest.raises(ModelError, match=cause):
        Weights.load(str(tmp_path / "w.json"))


def test_weights_as_an_editor_saves_them_load(tmp_path):
    (tmp_path / "w.json").write_text(SHIPPED.read_text(), "utf-8-sig", newline="\r\n")
    assert Weights.load(str(tmp_path / "w.json")) == Weights.load()
