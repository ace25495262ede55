import errno
import os
import time

import pytest
import serial
from serial.tools.list_ports_common import ListPortInfo

from mmec.geometry import Box
from mmec.laser.heads import unseen_set_up
from mmec.laser.kinematics import Pose
from mmec.laser.maestro import command
from mmec.laser.safety import Reason
from mmec.laser.settings import LaserSettings
from mmec.testing.laser_emulator import MaestroEmulator
from support.laser_rig import JJRobotsEmulator, connected, real_bench

TARGET = (400, 200)
EVERYONE = [Box(0, 0, 640, 480)]


@pytest.fixture
def board(tmp_path):
    with MaestroEmulator(tmp_path / "maestro") as board:
        yield board


def maestro(board, **settings):
    return connected(head="maestro", port=str(board.port), **settings)


def test_the_manuals_example():
    assert command(0x84, 0, 6000) == bytes.fromhex("84 00 70 2E")


def test_lights_after_both_proofs_and_never_while_moving(board):
    bench = maestro(board)
    assert board.received.startswith(bytes.fromhex("84 02 00 00"))
    assert not board.beam_changes
    assert bench.point(TARGET).success and board.beam_on and bench.head.switch.proven
    # The first lighting was ended by the board's timeout.
    assert [on for _, on in board.beam_changes][:3] == [True, False, True]
    assert board.positions[:2] == pytest.approx([6000 - 40 * 9.05, 6000 + 40 * 4.5], abs=3)
    assert bench.point((200, 300)).success
    bench.rest()
    assert board.positions[:3] == [6000, 6000, 0]
    assert not board.moved_while_lit

    assert bench.point(TARGET).success
    time.sleep(0.7)  # The host hangs.
    assert not board.beam_on
    bench.people = EVERYONE
    changes = len(board.beam_changes)
    bench.run(1.0)
    assert len(board.beam_changes) == changes


def test_channels_and_signs_are_parameters(tmp_path):
    with MaestroEmulator(tmp_path / "maestro", beam=5) as board:
        bench = maestro(board, pan_channel=3, tilt_channel=0, beam_channel=5, invert_pan=True)
        bench.lock.move(Pose.from_degrees(10, 80))
        assert bench.run(3, lambda: not bench.lock.moving)
        assert (board.positions[3], board.positions[0]) == (5600, 6000 + 40 * 45)


@pytest.mark.parametrize("timeout_s", [0.0, 2.0])
def test_no_beam_without_the_serial_timeout(tmp_path, timeout_s):
    with MaestroEmulator(tmp_path / "maestro", timeout_s) as board:
        bench = maestro(board)
        assert bench.point(TARGET).text == Reason.UNSAFE_SWITCH
        assert "Timeout to 0.50 s" in bench.pointer.fault
        assert not board.beam_changes


def test_no_beam_once_the_channel_is_found_to_ignore_errors(tmp_path):
    with MaestroEmulator(tmp_path / "maestro", ignoring=(2,)) as board:
        bench = maestro(board)
        assert bench.point(TARGET).text == Reason.UNSAFE_SWITCH
        assert bench.rest().point(TARGET).text == Reason.UNSAFE_SWITCH
        assert [on for _, on in board.beam_changes] == [True, False]
        assert "'On startup or error' to Off" in bench.pointer.fault


def test_a_person_ends_the_proof_early(tmp_path):
    with MaestroEmulator(tmp_path / "maestro", ignoring=(2,)) as board:
        bench = maestro(board)
        answer = bench.ask(TARGET)
        assert bench.run(5, lambda: board.beam_on)
        bench.people = EVERYONE
        assert bench.run(5, lambda: not board.beam_on and answer.text)
        assert answer.text in (Reason.DISTURBED, Reason.PERSON) and not bench.head.switch.proven


def test_split_and_garbled_replies(board):
    board.line = lambda reply: [bytes([byte]) for byte in reply]
    bench = maestro(board)
    assert bench.point(TARGET).success
    for garbage in (b"\xff" * 8, b"\x01", b"\x00" * 11):
        replies, changes = [garbage], len(board.beam_changes)
        board.line = lambda reply, replies=replies: [replies.pop() if replies else reply]
        assert bench.run(2, lambda changes=changes: len(board.beam_changes) > changes)
        assert bench.point(TARGET).success
    assert not bench.pointer.fault


def test_a_cable_pulled_mid_move_then_while_lit(board):
    bench = maestro(board, speed_deg_s=40.0)
    answer = bench.ask(TARGET)
    assert bench.run(2, lambda: board.positions[0] < 5950)
    board.unplug()
    assert bench.run(2, lambda: answer.text == Reason.NO_HEAD)
    assert "was lost" in bench.pointer.fault
    bench.run(0.1)
    assert bench.pointer.watching
    board.plug()
    assert bench.run(5, lambda: not bench.pointer.fault)
    assert not board.beam_changes

    assert bench.rest().point(TARGET).success
    board.unplug()
    assert bench.run(2, lambda: not bench.lock.lit)
    assert not board.beam_on
    changes = len(board.beam_changes)
    board.plug()
    assert bench.run(5, lambda: not bench.pointer.fault)
    bench.rest()
    assert len(board.beam_changes) == changes and board.positions[:2] == [6000, 6000]


def test_closing_switches_off_without_the_timeout(board):
    bench = maestro(board)
    assert bench.point(TARGET).success
    bench.pointer.close()
    time.sleep(0.1)
    assert board.received.endswith(bytes.fromhex("84 02 00 00")) and not board.beam_on


def test_a_recording_turns_the_head_but_gets_no_beam(board):
    bench = maestro(board, live_camera=False)
    assert bench.point(TARGET).text == Reason.NOT_LIVE
    assert board.positions[0] < 5700 and not board.beam_changes


def fault_of(port):
    bench = real_bench(head="maestro", port=str(port))
    bench.step()
    assert bench.point(TARGET).text == Reason.NO_HEAD
    return bench.pointer.fault


def test_messages_give_the_cause_the_fix_and_the_ports(tmp_path, board, monkeypatch):
    found = ListPortInfo("/dev/ttyACM7", skip_link_detection=True)
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [found])
    assert "no port is given. Set `port:=`" in fault_of("")
    assert "does not exist" in fault_of(tmp_path / "missing")
    assert "Ports found: /dev/ttyACM7" in fault_of(tmp_path / "missing")
    (tmp_path / "file").touch()
    assert "not a serial port" in fault_of(tmp_path / "file")
    with serial.Serial(str(board.port), exclusive=True):
        assert "another program" in fault_of(board.port)
    with JJRobotsEmulator(tmp_path / "other") as other:
        assert "USB Dual Port" in fault_of(other.port)

    def deny(*_):  # Root may open any file.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", deny)
        assert "usermod -aG dialout" in fault_of(board.port)


def test_advice_on_what_no_command_can_read():
    def advice(**settings):
        return unseen_set_up(LaserSettings(**settings))

    assert advice(head="sim") == advice(head="joints") == ""
    assert "Never sleep" in advice(head="maestro") and "Min and Max" not in advice(head="maestro")
    wide = advice(head="maestro", pan_max_deg=80.0, invert_pan=True)
    assert "pan limits need pulses from 700 to 1950" in wide and "tilt" not in wide
    assert "Wi-Fi" in advice(head="jjrobots") and "sleep" in advice(head="jjrobots", beam_port="a")
