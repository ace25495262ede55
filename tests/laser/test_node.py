"""The laser node as a process of its own. A stand-in reports the people, so no model runs."""

import math
import signal
import time
from dataclasses import replace

import pytest
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

from mmec.geometry import Box
from mmec.laser.safety import Reason
from mmec.msg import People
from mmec.nodes.common.convert import roi_message, time_message
from mmec.testing.laser_bench import Sensor, clutter
from mmec.testing.laser_emulator import MaestroEmulator
from mmec.testing.laser_stage import staged
from support.laser_rig import JJRobotsEmulator

SCENE = clutter()
TARGET = (400, 200)
SOON_S = 5.0  # Well inside the cap of 10 s, so that the cap cannot pass a test.
LATE = (Reason.STALE, Reason.CLOCK, Reason.MOVING, Reason.TIME_UP, Reason.UNKNOWN_PICTURE)


@pytest.fixture
def stage(ros_env, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", ros_env["ROS_DOMAIN_ID"])
    sensor = Sensor()
    with staged(lambda: sensor(SCENE)) as stage:
        publisher = stage.create_publisher(People, "people", 5)
        stage.people = []

        def report():
            if stage.frame and stage.people is not None:
                header = Header(stamp=time_message(stage.frame.stamp_s))
                publisher.publish(People(header=header, boxes=list(map(roi_message, stage.people))))

        stage.create_timer(0.04, report)
        yield stage


@pytest.fixture
def board(tmp_path):
    with MaestroEmulator(tmp_path / "maestro") as board:
        yield board


def maestro(stage, board, **parameters):
    parameters = {"port": board.port, "live_camera": True, "beam_s": 10.0} | parameters
    return stage.start_laser(head="maestro", **parameters)


def point(stage, pixel=TARGET):
    """On a loaded machine the word on people is often late, and the beam rightly refused."""
    for _ in range(15):
        reply = stage.reply(stage.ask(pixel))
        if reply.reason not in LATE:
            break
        stage.expect(lambda: stage.state.watching and stage.state.still)
    return reply


def goes_off(stage, is_on):
    return stage.run(SOON_S, lambda: not is_on()) and not stage.run(0.5, is_on)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL", "SIGSTOP"])
def test_a_signal_ends_the_beam(stage, board, name):
    laser = maestro(stage, board)
    assert point(stage).lit and stage.run(SOON_S, lambda: board.beam_on)
    laser.send_signal(signal.Signals[name])
    assert goes_off(stage, lambda: board.beam_on)
    if name in ("SIGINT", "SIGTERM"):
        assert laser.wait(20) == 0


def test_a_person_a_dead_detector_and_a_frozen_camera_end_the_beam(stage, board):
    maestro(stage, board)
    live = stage.camera
    troubles = [
        ("people", None, Reason.STALE),
        ("camera", lambda: SCENE, Reason.STALE),
        ("camera", lambda: None, Reason.STALE),
        ("people", [Box(0, 0, 640, 480)], Reason.PERSON),
    ]
    for name, value, reason in troubles:
        stage.people, stage.camera = [], live
        stage.expect(lambda: stage.state.watching and stage.state.still)
        assert point(stage).lit
        setattr(stage, name, value)
        assert goes_off(stage, lambda: board.beam_on)
        stage.expect(lambda: stage.state.reason)
        assert stage.state.reason in (reason, Reason.CLOCK)
    assert not board.moved_while_lit


def test_an_off_and_a_request_count_in_the_order_of_their_sending(stage):
    laser = stage.start_laser(head="sim", beam_s=10.0)
    for off_first in True, False:
        laser.send_signal(signal.SIGSTOP)  # So that the node finds both waiting.
        time.sleep(0.05)
        off = stage.send("off") if off_first else None
        request = stage.ask(TARGET)
        off = off or stage.send("off")
        time.sleep(0.05)
        laser.send_signal(signal.SIGCONT)
        assert stage.reply(off).success
        assert (stage.reply(request).reason == Reason.CANCELLED) != off_first
    assert goes_off(stage, lambda: stage.state.beam_on)


def test_simulated_time_gets_no_real_beam_and_the_limits_are_fixed(stage, board):
    maestro(stage, board, use_sim_time=True)
    assert point(stage).reason == Reason.NOT_LIVE and not board.beam_changes
    client = stage.create_client(SetParameters, "laser/set_parameters")
    stage.expect(client.service_is_ready)
    changes = {"beam_s": 5.0, "mount_error_deg": 1.0, "live_camera": False, "pan_max_deg": 90.0}
    values = [Parameter(name, value=value).to_parameter_msg() for name, value in changes.items()]
    results = stage.reply(client.call_async(SetParameters.Request(parameters=values))).results
    assert [result.successful for result in results] == [False] * 4


def test_the_simulated_head_shows_its_dot_until_the_clock_pauses(stage):
    joints = []
    stage.create_subscription(JointState, "joint_states", joints.append, 5)
    stage.start_laser(head="sim", use_sim_time=True, beam_s=10.0)
    assert point(stage).lit
    stage.expect(lambda: joints and joints[-1].position[0] < -0.1)
    assert joints[-1].name == ["mmec_pan_joint", "mmec_tilt_joint"]
    blank = replace(stage.frame, image=SCENE * 0)
    stage.expect(lambda: stage.view.turn(blank).image[200:280, 280:360, 2].max() > 200)
    stage.clock_runs = False
    assert goes_off(stage, lambda: stage.state.beam_on)


def test_a_ros2_control_head_with_its_beam_on_a_maestro(stage, board):
    state = JointState(
        name=["wheel", "neck_tilt", "neck_pan", "roll"], position=[0.0, 0.0, 0.0, 0.3]
    )
    controlled = ["roll", "neck_pan", "neck_tilt"]

    def list_joints(request, response):
        assert request.names == ["joints"]
        response.values = [Parameter("joints", value=controlled).get_parameter_value()]
        return response

    stage.create_service(GetParameters, "neck/get_parameters", list_joints)
    publisher = stage.create_publisher(JointState, "joint_states", 5)
    reports = stage.create_timer(0.02, lambda: publisher.publish(state))

    def follow(trajectory):
        assert not board.beam_on
        if sorted(trajectory.joint_names) != sorted(controlled):
            return  # As joint_trajectory_controller does.
        for name, angle in zip(trajectory.joint_names, trajectory.points[0].positions, strict=True):
            state.position[state.name.index(name)] = angle

    stage.create_subscription(JointTrajectory, "neck/joint_trajectory", follow, 5)
    stage.start_laser(
        **{"head": "joints", "pan_joint": "neck_pan", "tilt_joint": "neck_tilt"},
        **{"invert_tilt": True, "trajectory_topic": "neck/joint_trajectory"},
        **{"beam_port": board.port, "live_camera": True, "beam_s": 10.0},
    )
    stage.expect(lambda: stage.state.ready and stage.state.still)
    assert point(stage, (321, 100)).lit
    assert math.degrees(state.position[1]) < -10 and stage.count_publishers("joint_states") == 1
    assert state.position[3] == 0.3
    reports.cancel()
    assert goes_off(stage, lambda: board.beam_on)
    stage.expect(lambda: "neck_pan" in stage.state.fault and "wheel" in stage.state.fault)
    reports.reset()
    for joints, fault in (["elbow"], "drives elbow"), ([*controlled, "jaw"], "not report jaw"):
        controlled[:] = joints
        stage.expect(lambda fault=fault: fault in stage.state.fault)


def test_a_port_that_is_missing_at_first(stage, tmp_path):
    stage.start_laser(head="jjrobots", port=tmp_path / "jj")
    assert "does not exist" in stage.state.fault and not stage.state.ready
    assert point(stage).reason == Reason.NO_HEAD
    with JJRobotsEmulator(tmp_path / "jj") as board:
        stage.expect(lambda: stage.state.ready and stage.state.still and stage.state.watching)
        assert point(stage).reason == Reason.NO_SWITCH
        assert board.targets[0] == pytest.approx(-9.05, abs=0.1)


def test_with_no_head_there_is_no_beam_and_no_excuse(stage):
    stage.start_laser(head="none")
    reply = stage.reply(stage.ask(TARGET))
    assert (reply.lit, reply.reason) == (False, "") and stage.trigger("off").success
    assert not stage.trigger("calibrate").success
