"""`mmec demo` and `mmec run` as users start them."""

import ipaddress
import json
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import psutil
import pytest

from mmec.geometry import Box
from support.demo import TOY

MMEC = Path(sys.executable).with_name("mmec")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def test_the_demo_publishes_the_right_correction_and_draws_it(tmp_path, ros_env):
    demo = subprocess.run(
        [MMEC, "demo", "--json"], cwd=tmp_path, env=ros_env, capture_output=True, text=True
    )
    assert demo.returncode == 0, demo.stderr
    result = json.loads(demo.stdout)
    assert result["label"] == "forky" and Box(*result["box"]).iou(TOY) > 0.5
    assert "This one?" in demo.stderr and "laser" not in demo.stderr
    assert cv2.imread(str(tmp_path / result["picture"])).shape == (480, 640, 3)


def test_run_takes_typed_lines_stays_on_loopback_and_ends_on_ctrl_c(tmp_path, ros_env):
    photo = tmp_path / "an empty room.png"
    cv2.imwrite(str(photo), cv2.UMat(48, 64, cv2.CV_8UC3, 128))
    plain = {k: v for k, v in ros_env.items() if "PROFILES" not in k and "DISCOVERY" not in k}
    # A background job would pass on an ignored SIGINT.
    command = ["env", "--default-signal=INT", MMEC, "run", f"source:={photo}"]
    with subprocess.Popen(command, env=plain, text=True, **PIPES) as run:
        try:
            assert run.stdout.readline().startswith("Listening")
            print("go to the café", file=run.stdin, flush=True)
            assert run.stdout.readline() == "/command: go to the café\n"
            nodes = psutil.Process(run.pid).children(recursive=True)
            bound = {c.laddr.ip for node in nodes for c in node.net_connections()}
            assert len(nodes) >= 6 and all(ipaddress.ip_address(ip).is_loopback for ip in bound)
        finally:
            run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.stderr.read()
    assert run.returncode == 0 and not any(node.is_running() for node in nodes)


@pytest.mark.parametrize(
    ("value", "message"), [("timout_s:=3", "'timeout_s'"), ("timeout_s:=0.1", "0.5")]
)
def test_a_node_started_alone_refuses_a_bad_parameter(ros_env, value, message):
    command = [sys.executable, "-P", "-m", "mmec.nodes.dialog", "--ros-args", "-p", value]
    node = subprocess.run(command, env=ros_env, capture_output=True, text=True)
    assert node.returncode and message in node.stderr and "Traceback" not in node.stderr


def test_a_source_that_cannot_be_read_ends_the_graph(tmp_path, ros_env):
    (tmp_path / "clip.mp4").write_text("no video")
    command = [MMEC, "run", f"source:={tmp_path / 'clip.mp4'}", "nodes:=camera"]
    run = subprocess.run(command, env=ros_env, capture_output=True, text=True)
    assert run.returncode == 1 and "clip.mp4" in run.stderr and "Traceback" not in run.stderr
