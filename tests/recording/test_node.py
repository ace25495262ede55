"""The real recorder node, in a graph that this process plays."""

import time

import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header, String, UInt32

from mmec import msg
from mmec.errors import SettingError
from mmec.evaluation.cases import load_cases
from mmec.geometry import Box, Intrinsics
from mmec.graph.description import describe
from mmec.media.sources import events
from mmec.media.stream import Frame, RobotChoice, Utterance
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import image_message, info_message, roi_message, time_message
from mmec.recording.folder import recorded_bags
from support.stand_in import eventually, standing_in

LENS = Intrinsics(160, 120, 150.0, 150.0, 80.0, 60.0, (-0.1, 0.01, 0.0, 0.0, 0.0))
TOPICS = {
    "camera/camera_info": CameraInfo,
    "camera/depth": Image,
    "camera/image_raw": Image,
    "utterance": String,
    "utterance_stamped": msg.Utterance,
    "command": String,
    "robot_choice": msg.Reference,
    "correction": msg.Correction,
    "dialog/state": msg.DialogState,
}


def test_it_runs_only_when_asked_and_on_the_same_camera():
    assert "recorder" not in describe({}).nodes
    with pytest.raises(SettingError, match="names a folder"):
        describe({"record": "false"})
    given = {"record": "study", "source": "topic", "image": "rgb", "depth": "d"}
    recorder = describe(given | {"network": "loopback"}).nodes["recorder"]
    assert (recorder["record"], recorder["image"], recorder["depth"]) == ("study", "rgb", "d")


def test_a_correction_reads_back_whole_and_one_cut_short_is_kept(tmp_path):
    with standing_in() as graph:
        counts = []
        graph.offer(TOPICS)
        graph.create_subscription(
            UInt32, "recorder/cases", lambda m: counts.append(m.data), LATCHED
        )
        recorder = graph.start("recorder", record=tmp_path, depth="camera/depth")
        eventually(graph.is_heard)

        def show(grey):
            for _ in range(3):
                header = Header(stamp=time_message(time.time()))
                graph.publish("camera/camera_info", info_message(header, (160, 120), LENS))
                graph.publish("camera/depth", image_message(header, np.full((120, 160), 1.5, "f4")))
                picture = np.full((120, 160, 3), grey, np.uint8)
                graph.publish("camera/image_raw", image_message(header, picture))
                time.sleep(0.1)
            return header

        def correct():
            spoken = Header(stamp=time_message(time.time() - 0.5))
            said = msg.Utterance(header=spoken, text="no, this one", is_final=True)
            graph.publish("utterance_stamped", said)
            show(100)
            graph.publish("dialog/state", msg.DialogState(state=3, id=1, label="forky", tries=1))
            return show(200)

        seen = show(50)
        for topic in "utterance", "command":
            graph.publish(topic, String(data="bring me forky"))
        show(100)
        graph.publish("robot_choice", msg.Reference(header=seen, roi=roi_message(Box(1, 2, 9, 9))))
        words = {"label": "forky", "command": "bring me forky", "utterance": "no, this one"}
        roi = roi_message(Box(20, 20, 60, 70))
        graph.publish("correction", msg.Correction(header=correct(), roi=roi, **words))
        graph.publish("dialog/state", msg.DialogState(state=1, outcome=1))
        eventually(lambda: 1 in counts)
        correct()
        recorder.terminate()
        assert recorder.wait() == 0

    [case] = load_cases([tmp_path / "cases.jsonl"])
    assert case.target == Box(20, 20, 60, 70) and len(recorded_bags(tmp_path)) == 2
    read = list(events(case.path))
    frames, said, [choice] = (
        [each for each in read if isinstance(each, kind)]
        for kind in (Frame, Utterance, RobotChoice)
    )
    key = frames[case.line.key_frame]
    assert key.image.mean() == pytest.approx(200, abs=2) and key.intrinsics == LENS
    assert key.locate((80, 60))[2] == pytest.approx(1.5)
    assert [each.text for each in said] == ["bring me forky", "no, this one", "yes"]
    assert said[1].stamp_s - said[1].spoken_s >= 0.5
    [chosen_in] = [frame for frame in frames if frame.stamp_s == pytest.approx(choice.seen_s)]
    assert choice.box == Box(1, 2, 9, 9) and chosen_in.image.mean() == pytest.approx(50, abs=2)
