"""Places and sets with the real models, on the demo's table: replayed, and in a running graph."""

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from mmec.geometry import Box, length
from mmec.memory.store import Store
from mmec.msg import Place, Reference
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import image_message, info_message, roi_box
from mmec.pipeline.pipeline import Pipeline
from mmec.simulation.aims import at_point
from mmec.simulation.demo import TABLE, demo_scene
from mmec.simulation.film import Film
from mmec.testing.scripted_person import ScriptedPerson
from support.demo import BAG, CASE

BOXES = {each["name"]: Box(*each["box"]) for each in CASE["objects"]}
SPOT = np.array([0.6, 1.32, TABLE.z])
PUT = "put the toy next to the mug"


@pytest.fixture(scope="module")
def scene():
    return demo_scene()


def xyz(point):
    return np.array([point.x, point.y, point.z])


def assert_beside_the_mug(point, scene):
    mug = scene.things[2]
    assert point[2] == pytest.approx(TABLE.z, abs=0.02)
    assert 0.08 < length((point - mug.center)[:2]) < 0.25


def test_a_replay_gives_places_and_sets(scene):
    said = [PUT, "no, over there", "bring me the fork", "no, the mug and the bowl", "yes"]
    messages = Pipeline(store=Store(None)).replay(BAG, [*said, "go to the kitchen"])
    named, pointed = [each for each in messages if each["topic"] == "place"]
    beside, there = [
        each["point"] @ scene.camera.rotation + scene.camera.position for each in (named, pointed)
    ]
    assert_beside_the_mug(beside, scene)
    assert (pointed["command"], pointed["phrase"]) == (PUT, "over there")
    assert length(there - scene.things[0].center) < 0.35  # The gesture is at the toy.
    [correction] = [each for each in messages if each["topic"] == "correction"]
    mug, bowl = [Box(*each["box"]) for each in correction["objects"]]
    assert mug.iou(BOXES["mug"]) > 0.6 and bowl.iou(BOXES["bowl"]) > 0.6
    assert not correction["learned_as"]


def test_the_graph_gives_places_and_3d_boxes_in_the_target_frame(scene):
    film = Film(at_point(scene, SPOT))
    resting, pointing = film.frame(0), film.frame(scene.key_time_s)
    mount = TransformStamped(child_frame_id="lens")
    mount.header.frame_id, move = "room", mount.transform
    move.translation.x, move.translation.y, move.translation.z = scene.camera.position.tolist()
    turn = Rotation.from_matrix(scene.camera.rotation.T).as_quat().tolist()
    move.rotation.x, move.rotation.y, move.rotation.z, move.rotation.w = turn
    arguments = {"source": "topic", "depth": "camera/depth", "target_frame": "room"}
    with observed(private_graph(arguments)) as client:
        client.record(Place, "place")
        client.record(Reference, "reference")
        client.create_publisher(TFMessage, "/tf_static", LATCHED).publish(
            TFMessage(transforms=[mount])
        )
        depths = client.create_publisher(Image, "camera/depth", 2)
        infos = client.create_publisher(CameraInfo, "camera/camera_info", 2)

        def pack(header, frame):
            header.frame_id = "lens"
            depths.publish(image_message(header, frame.depth))
            infos.publish(info_message(header, frame.size, frame.intrinsics, frame.mount))
            return image_message(header, frame.image)

        person = ScriptedPerson(client, resting)
        person.pack = pack
        client.wait_until_listening()
        with person.camera(10):
            assert client.spin(30, lambda: person.sent > 15)
            person.say("put the mug and the bowl next to the fork")
            assert client.spin(60, lambda: client.messages("place"))
            person.show = lambda: pointing
            person.say("no, over there")
            assert client.spin(60, lambda: len(client.messages("place")) == 2)
        [reference], (named, pointed) = client.messages("reference"), client.messages("place")
        assert not client.messages("correction")
    for found, thing in zip(reference.objects, scene.things[2:4], strict=True):
        assert roi_box(found.roi).iou(BOXES[thing.name]) > 0.6 and found.has_pose
        assert length(xyz(found.pose.position) - thing.bounds.center) < 0.02
        assert xyz(found.size) == pytest.approx(thing.bounds.size, rel=0.25)
    assert length(xyz(named.point.point) - scene.things[1].foot) < 0.3
    assert pointed.has_point and pointed.point.header.frame_id == "room"
    assert length(xyz(pointed.point.point) - SPOT) < 0.15
    assert length(pointed.pixel - scene.camera.pixels(SPOT)) < 50
