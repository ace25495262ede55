"""A bag as `ros2 bag play --clock --loop` plays it, and a camera that is unplugged."""

import subprocess
import sys
from itertools import islice

import pytest
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from mmec.media.sources import frames
from mmec.msg import DialogState, Pointing
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.convert import roi_box, seconds, time_message
from mmec.pipeline.pipeline import Pipeline
from mmec.testing.scripted_person import COMMAND, CORRECTION, ScriptedPerson
from support.demo import BAG, CASE, TOY

RECORDED_S = 1_700_000_000.0
# The camera node on a driver that has a camera only while the file argv[1] exists.
PLUGGABLE = """
import os, sys, time, cv2, numpy
class Capture:
    def __init__(self, *_): pass
    def set(self, *_): pass
    def get(self, *_): return 1000 * time.monotonic()
    def release(self): pass
    def grab(self): time.sleep(0.03); return os.path.exists(sys.argv[1])
    def retrieve(self): return True, numpy.zeros((48, 64, 3), "uint8")
cv2.VideoCapture = Capture
from mmec.nodes.camera import main
main()
"""


class Player:
    """Plays up to `stop`, and then stands on that frame while its clock runs on."""

    def __init__(self, observer):
        self.frames = list(islice(frames(BAG), 90))
        self.place, self.stop = 0, 0
        self._clock = observer.create_publisher(Clock, "/clock", 10)

    def show(self):
        self.place += 1
        self._clock.publish(Clock(clock=time_message(self.now_s())))
        return self.frames[min(self.place, self.stop)].image

    def now_s(self):
        return RECORDED_S + self.place / 20


def test_a_bag_that_pauses_and_loops_gives_what_mmec_correct_gives():
    expected = Pipeline().correct(BAG).candidates[0].box
    with observed(private_graph({"source": "topic", "use_sim_time": "true"})) as observer:
        observer.record(Pointing, "pointing")
        player, person = Player(observer), ScriptedPerson(observer, None)
        person.show, person.clock = player.show, player.now_s
        observer.wait_until_listening()
        for _ in range(2):
            observer.log.clear()
            player.place, player.stop = 0, 0
            with person.camera(20):
                assert observer.spin(30, lambda: len(observer.messages("pointing")) > 5)
                person.say(COMMAND)
                person.say(CORRECTION)
                assert observer.state.state == DialogState.AWAITING_POINTING  # No old gesture.
                player.stop = CASE["key_frame"]
                assert person.wait_for_question()
            observer.spin(1)  # The bag is paused, and its clock with it.
            correction = person.answer(TOY)
            assert correction.tries == 1 and roi_box(correction.roi).iou(expected) > 0.8
            assert seconds(correction.header.stamp) == pytest.approx(RECORDED_S, abs=60)


def test_a_camera_that_is_plugged_in_again_resumes(tmp_path):
    plug = tmp_path / "plug"
    with observed(private_graph({"nodes": "dialog"})) as observer:
        observer.record(Image, "camera/image_raw", 2)
        command = [sys.executable, "-P", "-c", PLUGGABLE, plug, "--ros-args"]
        command += ["-p", "source:=/dev/video9", "-r", f"__ns:={observer.get_namespace()}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as camera:
            try:
                for _ in range(2):
                    assert "/dev/video9 gives no picture" in camera.stderr.readline()
                    observer.spin(0.3)
                    observer.log.clear()
                    plug.touch()
                    assert observer.spin(30, lambda: observer.messages("camera/image_raw"))
                    plug.unlink()
            finally:
                camera.kill()
