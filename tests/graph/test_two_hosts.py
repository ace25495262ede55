"""The camera and the laser on a robot, and the models on a workstation: two network namespaces."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

from support.demo import pointing_frame
from support.two_hosts import LIT

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]


def test_a_correction_crosses_a_slow_link_before_and_after_it_is_cut(tmp_path, ros_env):
    if not shutil.which("ip") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("this needs iproute2 and user namespaces")
    cv2.imwrite(str(tmp_path / "scene.png"), pointing_frame().image)
    plain = {k: v for k, v in ros_env.items() if "PROFILES" not in k and "DISCOVERY" not in k}
    plain["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path[1:]])
    command = [*UNSHARE, sys.executable, "-P", "-m", "support.two_hosts", tmp_path / "scene.png"]
    result = subprocess.run(command, env=plain, capture_output=True, text=True)
    outcomes = result.stdout.splitlines()
    assert outcomes == [LIT, LIT], result.stderr
