"""One running graph, with the test as its camera, its person and the robot's own stack."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String

from mmec.dialog.settings import DialogSettings
from mmec.media.encodings import decode_image
from mmec.msg import DialogState, Pointing
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.convert import image_message, jpeg_message, roi_box
from mmec.testing.scripted_person import COMMAND, CORRECTION, ScriptedPerson
from support import fetch
from support.demo import TOY, pointing_frame, resting_frame

EXAMPLE = Path(__file__).parents[2] / "examples" / "print_corrections.py"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("graph") / "log"


@pytest.fixture(scope="module")
def graph(log):
    with log.open("w") as output, observed(private_graph({"source": "topic"}), output) as observer:
        observer.record(DiagnosticArray, "/diagnostics")
        observer.record(Pointing, "pointing")
        yield observer


@pytest.fixture
def person(graph):
    assert graph.spin(500, lambda: graph.state.state == DialogState.LISTENING)
    graph.log.clear()
    return ScriptedPerson(graph, resting_frame().image)


@contextmanager
def filming(person, **options):
    with person.camera(**options):
        frames = len(person.observer.messages("pointing"))
        assert person.observer.spin(30, lambda: len(person.observer.messages("pointing")) > frames)
        yield


def ask(person):
    """Give a command, point and correct it, up to the robot's question."""
    person.show = lambda: resting_frame().image
    person.say(COMMAND)
    person.observer.spin(0.7)
    person.show = lambda: pointing_frame().image
    person.say(CORRECTION)
    assert person.wait_for_question(), person.observer.messages("speech")


def call(observer, kind, name, **fields):
    client = observer.create_client(kind, name)
    assert observer.spin(30, client.service_is_ready)
    future = client.call_async(kind.Request(**fields))
    assert observer.spin(120, future.done)
    observer.destroy_client(client)
    return future.result()


def statuses(observer, node):
    name = f"{observer.get_namespace()}/{node}"
    return [
        s for report in observer.messages("/diagnostics") for s in report.status if s.name == name
    ]


def kill_and_await(observer, *nodes):
    for node in nodes:
        observer.processes.running[node].kill()
    observer.spin(0.5)
    before = {node: len(statuses(observer, node)) for node in nodes}
    assert observer.spin(
        120, lambda: all(len(statuses(observer, n)) > before[n] + 1 for n in nodes)
    )


def texts(observer, topic):
    return [message.data for message in observer.messages(topic)]


def test_a_topic_with_no_publisher_is_named(graph, person, log):
    assert graph.spin(30, lambda: "camera/image_raw. Nothing publishes it" in log.read_text())
    assert graph.spin(5, lambda: any("Nothing" in s.message for s in statuses(graph, "pointing")))


def test_a_correction_reaches_the_example_subscriber(graph, person):
    command = [sys.executable, EXAMPLE, "--ros-args", "-r", f"__ns:={graph.get_namespace()}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as example, filming(person):
        try:
            assert graph.spin(30, lambda: graph.count_subscribers("correction") == 2)
            graph.spin(3)  # The dialog may learn of it a heartbeat later.
            ask(person)
            assert not graph.messages("correction")
            correction = person.answer(TOY)
            assert correction
            assert example.stdout.readline().startswith(f"forky is at x={correction.roi.x_offset}")
        finally:
            example.kill()
    assert (correction.command, correction.utterance) == (COMMAND, CORRECTION)
    assert decode_image(correction.crop).shape[1::-1] == pytest.approx(
        (correction.roi.width, correction.roi.height), abs=1
    )
    assert texts(graph, "command") == [COMMAND]
    values = [value for s in statuses(graph, "pointing") for value in s.values]
    rates = [float(each.value) for each in values if each.key == "frames per second"]
    assert max(rates) > 1


def test_the_example_robot_asks_is_corrected_and_reports_its_grasp(graph, person):
    with fetch.with_depth(person), filming(person):
        fetch.correct_the_robot(person)


def test_a_burst_of_commands_passes_unchanged_and_in_order(graph, person):
    commands = [f"  Go to room {number}, s'il vous plaît " for number in range(40)] + ["x" * 5000]
    for command in commands:
        graph.say(command)
    graph.spin(60, lambda: len(graph.messages("command")) >= len(commands))
    assert texts(graph, "command") == commands


def test_a_best_effort_compressed_camera_whose_clock_is_off(person):
    person.pack, person.clock = jpeg_message, lambda: time.time() + 0.9
    with filming(person, qos=qos_profile_sensor_data, kind=CompressedImage):
        ask(person)
        assert person.answer(TOY)


def test_bad_frames_a_new_size_and_stamps_that_go_back(graph, person, log):
    def grey_and_larger(header, image):
        grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None, fx=1.5, fy=1.5)
        return image_message(header, cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))

    with filming(person):
        person.pack = lambda header, _: Image(header=header, encoding="bgr8", width=9, height=9)
        graph.spin(1.5)
        person.pack, person.clock = grey_and_larger, lambda: time.time() - 1000
        ask(person)
        assert person.answer(type(TOY)(*(1.5 * value for value in TOY)))
    assert log.read_text().count("Skipping a camera message") == 1


def test_safe_parameters_change_live_and_others_do_not(graph, person):
    def accepted(name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        reply = call(graph, SetParameters, "dialog/set_parameters", parameters=parameters)
        return reply.results[0].successful

    assert not accepted("timeout_s", 0.1) and not accepted("understand_timeout_s", 1.0)
    assert accepted("timeout_s", 1)
    person.say(COMMAND)
    person.say(CORRECTION)
    timed_out = graph.spin(12, lambda: graph.state.outcome == DialogState.TIMED_OUT)
    assert accepted("timeout_s", 20.0) and timed_out


def test_a_deactivated_node_releases_its_models(graph, person):
    def change(transition):
        assert call(graph, ChangeState, "regions/change_state", transition=transition).success

    process = psutil.Process(graph.processes.running["regions"].pid)
    active = process.memory_info().rss
    change(Transition(id=Transition.TRANSITION_DEACTIVATE))
    inactive = process.memory_info().rss
    assert graph.spin(10, lambda: any("regions" in s.message for s in statuses(graph, "dialog")))
    assert graph.state.state == DialogState.STARTING
    change(Transition(id=Transition.TRANSITION_ACTIVATE))
    assert inactive < active / 2


def test_stop_gets_through_while_the_correction_node_hangs(graph, person):
    process = psutil.Process(graph.processes.running["correction"].pid)
    process.suspend()
    try:
        person.say("stop")
        assert graph.spin(5, lambda: texts(graph, "command") == ["stop"])
    finally:
        process.resume()


def test_the_graph_recovers_from_nodes_killed_during_a_question(graph, person):
    with filming(person):
        ask(person)
        for node in ("dialog", "pointing", "laser"):
            graph.processes.running[node].kill()
        assert graph.spin(90, lambda: any("lost track" in line for line in texts(graph, "speech")))
        ask(person)
        assert person.answer(TOY)
    assert [roi_box(each.roi).iou(TOY) > 0.5 for each in graph.messages("correction")] == [True]


def test_the_graph_recovers_from_nodes_killed_while_it_waits_for_a_gesture(graph, person):
    with filming(person):
        assert graph.spin(30, lambda: not graph.messages("pointing")[-1].hold_id)
        graph.spin(DialogSettings.before_s + 0.5)  # An earlier test's gesture is out of reach.
        person.say(COMMAND)
        person.say(CORRECTION)
        assert graph.state.state == DialogState.AWAITING_POINTING
        kill_and_await(graph, "regions", "correction", "reference")
        person.say("stop")
        ask(person)
        assert person.answer(TOY)
    assert len(graph.messages("correction")) == 1
    assert texts(graph, "command") == [COMMAND, "stop", COMMAND]


def test_a_hold_outlasts_the_regions_and_dialog_nodes(graph, person):
    with filming(person):
        ask(person)
        kill_and_await(graph, "regions", "dialog")
        assert graph.spin(90, lambda: any("lost track" in line for line in texts(graph, "speech")))
        person.say(COMMAND)
        person.say(CORRECTION)
        assert person.answer(TOY), texts(graph, "speech")


def test_a_second_graph_hears_nothing_of_the_first(graph, person):
    with observed(private_graph({"nodes": "dialog"})) as other:
        assert other.spin(60, lambda: other.messages("dialog/state"))
        other.spin(1)
        person.say("go left")
        other.say("go right")
        assert other.spin(10, lambda: other.messages("command"))
        graph.spin(0.5)
        assert other.messages("command") == [String(data="go right")]
    assert texts(graph, "command") == ["go left"]
