import json
import socket

import cv2
import pytest

from mmec.cli import checks
from mmec.cli.main import main
from mmec.testing.laser_bench import clutter
from mmec.testing.laser_emulator import MaestroEmulator
from support.laser_rig import JJRobotsEmulator
from support.room import Room


@pytest.fixture
def doctor(tmp_path, capsys, monkeypatch):
    """Runs the command on a photo and a made-up microphone. Gives its status and findings."""
    cv2.imwrite(str(tmp_path / "room.png"), clutter())
    with Room(tmp_path) as room:
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(room.alsa_config))

        def run(*arguments):
            status = main(["doctor", "--json", f"source:={tmp_path}/room.png", *arguments])
            found = json.loads(capsys.readouterr().out)
            return status, {each["check"]: f"{each['status']} {each['text']}" for each in found}

        yield run


def test_a_set_up_that_works(doctor, tmp_path):
    with MaestroEmulator(tmp_path / "maestro") as board:
        status, found = doctor("voice:=true", "head:=maestro", f"port:={board.port}")
    assert "Never sleep" in found.pop("head")
    assert status == 0 and all(text.startswith("ok") for text in found.values()), found
    assert {"ros", "models", "camera", "serial", "microphone"} <= found.keys()
    assert not any(board.positions) and not board.beam_changes


def test_every_fault_comes_with_its_fix(doctor, tmp_path, monkeypatch):
    monkeypatch.setenv("MMEC_CACHE", str(tmp_path / "room.png" / "cache"))
    with (
        MaestroEmulator(tmp_path / "maestro", timeout_s=0) as board,
        socket.create_server(("127.0.0.1", 0)) as taken,
    ):
        parameters = {
            "console": {"console_port": taken.getsockname()[1]},
            "voice": {"speaker": "no-such-program"},
            "laser": {"calibration": str(tmp_path / "none.json")},
        }
        file = tmp_path / "params.yaml"
        file.write_text(json.dumps({k: {"ros__parameters": v} for k, v in parameters.items()}))
        status, found = doctor(
            *(
                "source:=/dev/video-missing",
                "camera:=fixed",
                "head:=maestro",
                f"port:={board.port}",
            ),
            *("voice:=true", "microphone:=missing", "console:=true", f"params_file:={file}"),
        )
    fixes = {
        "models": "MMEC_CACHE",
        "camera": "group 'video'",
        "serial": "Timeout to 0.50 s",
        "calibration": "mmec calibrate",
        "microphone": "arecord -L",
        "speaker": "apt install espeak-ng",
        "console": "console_port",
    }
    assert status == 1
    for check, fix in fixes.items():
        assert found[check].startswith("FAIL") and fix in found[check]


def test_what_is_not_needed_gets_only_a_note(doctor):
    status, found = doctor("microphone:=missing")
    assert status == 0 and "FAIL" not in str(found)


def test_a_head_with_no_beam_switch(doctor, tmp_path):
    with JJRobotsEmulator(tmp_path / "jj") as board:
        assert "beam_port" in doctor("head:=jjrobots", f"port:={board.port}")[1]["serial"]


def test_a_broken_ros_is_reported_not_raised(doctor, monkeypatch):
    monkeypatch.setattr(checks, "_ROS", "import no_such_rclpy")
    status, found = doctor()
    assert status == 1 and "no_such_rclpy" in found["ros"] and "make install" in found["ros"]
