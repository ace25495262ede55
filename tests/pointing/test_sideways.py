"""The demo, filmed by a camera on its side that has no tf."""

from dataclasses import replace

import numpy as np
import pytest
from sensor_msgs.msg import Image
from std_msgs.msg import Header, UInt8

from mmec.geometry import transformed
from mmec.media.bag_writer import open_bag
from mmec.media.encodings import encode_jpeg
from mmec.media.mount import Mount
from mmec.media.settings import InputSettings
from mmec.media.sources import frames, save_picture
from mmec.media.stream import Excerpt
from mmec.msg import Pointing
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import image_message, time_message
from mmec.pipeline.pipeline import Pipeline
from mmec.pipeline.recording import Recording
from support.demo import BAG, CASE, TOY, pointing_frame

SIZE = (640, 480)


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline()


def test_a_bag_gives_the_box_and_point_of_the_upright_one(pipeline, tmp_path, caplog):
    upright = next(
        each for each in frames(BAG, Excerpt(CASE["key_frame"] / 20)) if each.depth is not None
    )
    found = []
    for turns in 0, 1:
        own, mount = upright.turned(-turns), Mount(SIZE, turns)
        with open_bag(tmp_path / str(turns)) as bag:
            for time_s in np.arange(0, 1.2, 0.2):
                bag.camera_info(time_s, own.intrinsics)
                bag.depth(time_s, (1000 * own.depth).round())
                bag.image(time_s, np.frombuffer(encode_jpeg(own.image), np.uint8))
        best = pipeline.correct(tmp_path / str(turns), CASE["u1"], CASE["u2"]).candidates[0]
        assert best.box.iou(mount.own_box(TOY)) > 0.7
        found.append(transformed(np.linalg.inv(mount.matrix), best.point))
    assert found[1] == pytest.approx(found[0], abs=0.02)
    assert caplog.text.count("left edge is up") == 1


def test_a_stated_way_up_overrules_posture(pipeline, tmp_path, monkeypatch):
    save_picture(photo := tmp_path / "lying.png", pointing_frame().turned(1).image)
    assert Recording(pipeline, photo, Excerpt()).frame_at(0).turns == 3
    stated = replace(pipeline.preset, camera=InputSettings(image_up="top"))
    monkeypatch.setattr(pipeline, "preset", stated)
    assert Recording(pipeline, photo, Excerpt()).frame_at(0).turns == 0


def test_the_pointing_node_tells_the_others_and_publishes_own_pixels(pipeline):

    pipeline.tracker.reset()
    expected, mount = pipeline.tracker.update(pointing_frame())[0], Mount(SIZE, 3)
    image = mount.own_picture(pointing_frame().image)
    with observed(private_graph({"source": "topic", "nodes": "pointing"})) as observer:
        observer.record(Pointing, "pointing")
        observer.record(UInt8, "camera_turns", LATCHED)
        camera = observer.create_publisher(Image, "camera/image_raw", 2)
        stamps = iter(np.arange(1000, 2000, 0.1))
        observer.create_timer(
            0.1,
            lambda: camera.publish(image_message(Header(stamp=time_message(next(stamps))), image)),
        )
        assert observer.spin(
            120, lambda: observer.messages("camera_turns") and observer.messages("pointing")
        )
        (gesture,) = observer.messages("pointing")[0].gesture
        assert [each.data for each in observer.messages("camera_turns")] == [3]
    assert gesture.tip == pytest.approx(mount.own_pixel(expected.tip), abs=1)
    ahead = mount.own_pixel(expected.tip + 100 * expected.ray)
    assert gesture.tip + 100 * gesture.ray == pytest.approx(ahead, abs=2)
