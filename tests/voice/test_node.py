"""The voice node as a process, with the real `arecord` listening to a made-up room."""

import time

import numpy as np
import pytest
from std_msgs.msg import String

from mmec import msg, srv
from mmec.benchmarks.voice_speakers import espeak, save_sound
from mmec.errors import EXIT_REFUSED
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import seconds
from mmec.testing.laser_stage import staged
from mmec.voice import RATE_HZ
from support.room import Room


@pytest.fixture
def stage(ros_env, monkeypatch, whisper):
    monkeypatch.setenv("ROS_DOMAIN_ID", ros_env["ROS_DOMAIN_ID"])
    with staged(lambda: None) as stage:
        stage.heard = []
        stage.create_subscription(msg.Utterance, "utterance_stamped", stage.heard.append, 10)
        yield stage


def finals(stage):
    return [each for each in stage.heard if each.is_final]


def test_it_hears_the_person_and_not_itself(stage, tmp_path, monkeypatch):
    said, done, asked = tmp_path / "said", tmp_path / "done", []
    (tmp_path / "speak").write_text(f"cat > {said}; until [ -e {done} ]; do sleep 0.05; done")

    def names(request, response):
        asked.append(request)
        response.objects = [msg.LearnedObject(name="Phorkie")]
        return response

    stage.create_service(srv.ListObjects, "reference/list", names)
    speech = stage.create_publisher(String, "speech", 5)
    with Room(tmp_path) as room:
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(room.alsa_config))
        voice = stage.start("voice", speaker=f"sh {tmp_path}/speak")
        stage.expect(lambda: asked and speech.get_subscription_count(), 300)

        speech.publish(String(data="--help; $(This one?)"))
        stage.expect(lambda: said.exists() and said.read_text() == "--help; $(This one?)")
        room.play(espeak()("This one?"))
        stage.expect(lambda: room.quiet)
        stage.run(0.5)
        done.touch()
        stage.run(1.0)

        began_s = time.time()
        room.play(espeak()("bring me Forky"))
        stage.expect(lambda: finals(stage))
        (heard,) = finals(stage)
        assert "Phorkie" in heard.text and began_s < seconds(heard.header.stamp) < time.time() - 0.5
        voice.terminate()
        assert voice.wait(20) == 0


def test_a_file_plays_once_the_graph_listens(stage, tmp_path):
    save_sound(tmp_path / "a.wav", np.pad(espeak()("bring me the red cup"), (RATE_HZ // 4, 0)))
    stage.start("voice", microphone=tmp_path / "a.wav", speaker="cat")
    missing = stage.start("voice", microphone=tmp_path / "missing.wav", speaker="cat")
    stage.expect(lambda: missing.poll() == EXIT_REFUSED)
    stage.expect(lambda: stage.count_publishers("utterance_stamped"), 300)
    assert not stage.run(2.0, lambda: stage.heard)
    stage.create_publisher(msg.DialogState, "dialog/state", LATCHED).publish(
        msg.DialogState(state=1)
    )
    stage.expect(lambda: finals(stage))
    assert "red cup" in finals(stage)[0].text.lower()
