import json
import sys
from importlib.resources import files

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from mmec.cli.main import main
from mmec.geometry import Box
from mmec.media.sources import frames, read
from mmec.media.stream import Utterance
from mmec.simulation.recorder import record_random
from mmec.simulation.settings import RecordingSettings
from mmec.simulation.things import OwnShapes


def simulate(out, *options):
    assert main(["simulate", str(out), *options]) == 0
    return [json.loads(line) for line in (out / "cases.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    out = tmp_path_factory.mktemp("simulated")
    return out, simulate(out, "--count", "5", "--seed", "7", "--fps", "5", "--depth-every", "1")


def test_bags_are_standard(five):
    out, cases = five
    with Reader(out / cases[0]["file"]) as reader:
        assert {name: topic.msgtype for name, topic in reader.topics.items()} == {
            "/camera/image_raw/compressed": "sensor_msgs/msg/CompressedImage",
            "/camera/camera_info": "sensor_msgs/msg/CameraInfo",
            "/camera/depth": "sensor_msgs/msg/Image",
            "/utterance": "std_msgs/msg/String",
        }
        assert sum(1 for _ in reader.messages()) == reader.message_count


def test_a_fifth_is_no_correction(five):
    _, cases = five
    assert [case["label"] is None for case in cases] == [False] * 4 + [True]
    assert [case["target_box"] is None for case in cases] == [False] * 4 + [True]
    assert "no-pointing" in cases[4]["tags"]


def test_bags_say_what_their_cases_say(five):
    out, cases = five
    for case in cases:
        said = [item for item in read(out / case["file"]) if isinstance(item, Utterance)]
        answer = ["yes"] if case["label"] else []
        assert [utterance.text for utterance in said] == [case["u1"], case["u2"], *answer]
        assert case["label"] is None or case["label"] in case["u1"]
        timing = ["before", "during", "after"][np.searchsorted(case["hold"], said[1].stamp_s)]
        assert f"speech-{timing}" in case["tags"]


def test_box_depth_and_camera_info_agree_with_the_target_point(five):
    out, cases = five
    for case in cases[:4]:
        frame = list(frames(out / case["file"]))[case["key_frame"]]
        box, point = Box(*case["target_box"]), np.array(case["target_point"])
        assert box.contains(frame.intrinsics.project(point))
        assert np.abs(box.cut(frame.depth) - point[2]).min() < 0.1


def test_a_seed_gives_the_same_bag_whatever_came_before(five, tmp_path):
    out, cases = five
    settings = RecordingSettings(fps=5, depth_every=1)
    again = record_random(tmp_path, 7, 2, OwnShapes(), settings)
    assert json.loads(json.dumps(again)) == cases[2]
    bag = "bag_0002/bag_0002.mcap"
    assert (tmp_path / bag).read_bytes() == (out / bag).read_bytes()
    assert record_random(tmp_path / "other", 8, 2, OwnShapes(), settings)["hold"] != again["hold"]


def test_the_bundled_demo_is_the_simulators_output(tmp_path):
    bundled = files("mmec") / "assets" / "demo"
    [case], shipped = (
        simulate(tmp_path, "--demo"),
        json.loads((bundled / "cases.jsonl").read_text()),
    )
    assert case["target_box"] == pytest.approx(shipped["target_box"], abs=1)
    for new, old in zip(read(tmp_path / "bag"), read(bundled / "bag"), strict=True):
        if isinstance(new, Utterance):
            assert new == old
        else:  # Versions of Mesa round differently.
            assert cv2.absdiff(new.image, old.image).mean() < 1.5


def test_stills_come_with_coco_boxes(tmp_path, capsys):
    assert main(["simulate", str(tmp_path), "--stills", "--count", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"labels": str(tmp_path / "annotations.json")}
    coco = json.loads((tmp_path / "annotations.json").read_text())
    assert {box["image_id"] for box in coco["annotations"]} == {0, 1}
    assert {category["name"] for category in coco["categories"]} <= set(OwnShapes().names)
    assert cv2.imread(str(tmp_path / coco["images"][1]["file_name"])).shape == (480, 640, 3)
    assert all(0 < box["area"] <= np.prod(box["bbox"][2:]) for box in coco["annotations"])


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "is not empty"), (["--count", "0"], "--count must"), (["--fps", "500"], "'fps' must")],
)
def test_refusals_leave_the_folder_alone(tmp_path, capsys, options, message):
    (tmp_path / "cases.jsonl").write_text("mine")
    assert main(["simulate", str(tmp_path), *options]) == 1
    assert message in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_missing_extra_is_explained(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "anny", None)
    assert main(["simulate", str(tmp_path)]) == 1
    assert "pip install '.[sim]'" in capsys.readouterr().err
