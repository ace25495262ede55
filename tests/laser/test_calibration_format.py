"""`calibration_1.json` was written by release 0.1.0, for the simulated head. Keep it."""

import json
from pathlib import Path

from mmec.laser import calibration
from mmec.laser.settings import LaserSettings


def test_a_calibration_of_format_1_opens_whole():
    path = Path(__file__).with_name("calibration_1.json")
    loaded = calibration.load(LaserSettings(head="maestro", camera="fixed", calibration=str(path)))
    written, read = json.loads(path.read_text()), loaded.model_dump(mode="json")
    assert written["camera"].items() <= read["camera"].items()
    assert loaded.rig.homography.ravel().tolist() == written["homography"]
    assert (loaded.dots, loaded.error_deg) == (19, written["error_deg"])
