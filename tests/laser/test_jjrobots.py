import pytest

from mmec.laser.jjrobots import frame
from mmec.laser.kinematics import Pose
from mmec.laser.safety import Reason
from mmec.testing.laser_emulator import MaestroEmulator
from support.laser_rig import JJRobotsEmulator, connected

TARGET = (400, 200)


@pytest.fixture
def board(tmp_path):
    with JJRobotsEmulator(tmp_path / "jjrobots") as board:
        yield board


def jjrobots(board, **settings):
    return connected(head="jjrobots", port=str(board.port), **settings)


def go(bench, pan, tilt):
    bench.lock.move(Pose.from_degrees(pan, tilt))
    assert bench.run(5, lambda: not bench.lock.moving)


def test_the_protocols_example():
    assert frame(b"JJAM", 4500, -1000) == bytes.fromhex("4A4A414D 1194 FC18" + "B1E0" * 6)


def test_with_no_switch_the_head_still_turns(board):
    bench = jjrobots(board)
    assert bench.point(TARGET).text == Reason.NO_SWITCH
    assert board.angles == pytest.approx([-9.05, 4.5], abs=0.05)
    bench.rest()
    assert board.angles == [0, 0]
    assert {message[:4] for message in board.frames} == {b"JJAH", b"JJAS", b"JJAM"}


def test_axis_order_signs_and_limits(board):
    bench = jjrobots(board, swap_axes=True, invert_tilt=True, pan_max_deg=30.0)
    go(bench, 50, 10)
    assert board.angles == [-10, 30]
    assert bench.head.mount.pose == pytest.approx(Pose.from_degrees(30, 10), abs=1e-3)


def test_split_garbled_and_lost_messages(board):
    board.line = lambda reply: [reply[:7], reply[7:]]
    bench = jjrobots(board)
    board.deaf_frames = 1
    spoilt = [b"#1e9,nan,\xff\r\n", b"#90.00,", b"->MSG: JJ\x00"]
    board.line = lambda reply: [spoilt.pop() if spoilt else reply]
    for pan in range(8):  # Faster than the echoes.
        bench.lock.move(Pose.from_degrees(pan, 0))
        bench.step()
    go(bench, 20, 0)
    assert board.angles == [20, 0] and not board.overwritten and not bench.pointer.fault


def test_the_beam_on_a_maestro_and_a_cable_pulled_while_lit(board, tmp_path):
    with MaestroEmulator(tmp_path / "maestro") as switch:
        bench = jjrobots(board, beam_port=str(switch.port))
        assert bench.point(TARGET).success and switch.beam_on
        assert switch.positions[:2] == [0, 0]
        lit_at = list(board.angles)
        switch.unplug()
        assert bench.run(3, lambda: board.angles != lit_at)
        assert not switch.beam_on, "the head must wait out the timeout before it goes home"
        switch.plug()
        assert bench.run(5, lambda: not bench.pointer.fault)

        assert bench.rest().point(TARGET).success
        board.unplug()
        assert bench.run(2, lambda: not switch.beam_on)
        assert bench.pointer.reason == Reason.NO_HEAD


@pytest.mark.parametrize("reboots", [False, True])
def test_a_cable_pulled_mid_move(board, reboots):
    bench = jjrobots(board)
    board.speed_deg_s = 40.0
    answer = bench.ask(TARGET)
    assert bench.run(2, lambda: board.angles[0] < -2)
    board.unplug()
    assert bench.run(2, lambda: answer.text == Reason.NO_HEAD)
    if reboots:
        board.reboot()
    board.plug()
    assert bench.run(5, lambda: not bench.pointer.fault)
    bench.rest()
    assert board.angles == [0, 0] and bench.head.mount.zero_lost == reboots


def test_a_board_that_falls_silent(board):
    bench = jjrobots(board)
    board.line = lambda reply: []
    assert bench.run(2, lambda: "stopped reporting" in bench.pointer.fault)
