"""Other projects' messages, where they are installed."""

import time

import pytest
from std_msgs.msg import Header

from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.convert import time_message
from mmec.testing.scripted_person import COMMAND, CORRECTION, ScriptedPerson
from support.demo import TOY, pointing_frame


def test_ros4hri_speech_is_heard_once_it_is_final():
    hri = pytest.importorskip("hri_msgs.msg", reason="hri_msgs has no wheel")
    with observed(private_graph({"nodes": "dialog"})) as observer:
        tracked = observer.create_publisher(hri.IdsList, "/humans/voices/tracked", 1)
        voice = observer.create_publisher(hri.LiveSpeech, "/humans/voices/abc/speech", 10)
        observer.create_timer(0.2, lambda: tracked.publish(hri.IdsList(ids=["abc", "not a name"])))
        assert observer.spin(60, voice.get_subscription_count)
        observer.spin(1)
        voice.publish(hri.LiveSpeech(incremental="go to"))
        voice.publish(hri.LiveSpeech(incremental="go to the door", final="go to the door"))
        assert observer.spin(10, lambda: observer.messages("command"))
        assert [each.data for each in observer.messages("command")] == ["go to the door"]


def test_a_running_detectors_id_comes_back_in_the_correction(tmp_path):
    vision = pytest.importorskip("vision_msgs.msg", reason="vision_msgs has no wheel")
    params = tmp_path / "params.yaml"
    params.write_text("regions: {ros__parameters: {detector: none, detections: yolo}}")
    toy = vision.Detection2D(id="toy-7")
    toy.bbox.center.position.x, toy.bbox.center.position.y = TOY.center
    toy.bbox.size_x, toy.bbox.size_y = float(TOY.width), float(TOY.height)
    with observed(private_graph({"source": "topic", "params_file": str(params)})) as observer:
        detector = observer.create_publisher(vision.Detection2DArray, "yolo", 1)

        def detect():
            header = Header(stamp=time_message(time.time()))
            detector.publish(vision.Detection2DArray(header=header, detections=[toy]))

        observer.create_timer(0.1, detect)
        observer.record(vision.Detection2DArray, "regions/detections")
        observer.wait_until_listening()
        person = ScriptedPerson(observer, pointing_frame().image)
        with person.camera():
            person.say(COMMAND)
            person.say(CORRECTION)
            assert person.answer(TOY).detection_id == "toy-7"
        assert "toy-7" in [d.id for d in observer.messages("regions/detections")[0].detections]
