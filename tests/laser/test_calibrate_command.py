import json
import subprocess
import sys

import cv2
import pytest

from mmec.cli.main import main
from mmec.laser import calibration
from mmec.laser.settings import LaserSettings
from mmec.testing.laser_bench import clutter


def test_the_command_sweeps_an_empty_room_and_saves_the_result(tmp_path, ros_env):
    cv2.imwrite(str(tmp_path / "room.png"), clutter())
    command = [sys.executable, "-c", "from mmec.cli.main import main; exit(main())", "calibrate"]
    result = subprocess.run(
        [*command, "--json", "head:=sim", f"source:={tmp_path}/room.png"],
        env=ros_env | {"XDG_CONFIG_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    path = tmp_path / "mmec" / "calibration_sim.json"
    assert str(path) in json.loads(result.stdout)["report"]
    saved = calibration.load(LaserSettings(head="sim", calibration=str(path)))
    assert saved.dots >= 9 and saved.error_deg < 0.5


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "Name the camera"),
        (["head:=maestro"], "Name the camera"),
        (["camera:=head"], "needs no"),
    ],
)
def test_what_cannot_be_calibrated_is_refused_at_once(arguments, advice, capsys):
    assert main(["calibrate", *arguments]) == 1
    assert advice in capsys.readouterr().err
