import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from mmec.geometry import Box, angle_between
from mmec.laser.kinematics import Pose
from mmec.laser.safety import Reason
from mmec.laser.settings import LaserSettings, SimSettings
from mmec.testing.laser_bench import Bench, clutter

FLAWS = SimSettings(sim_mount_error_deg=5.0)


def fixed(path):
    """The real rules, on the simulated head."""
    return LaserSettings(head="maestro", camera="fixed", live_camera=True, calibration=str(path))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    settings = fixed(tmp_path_factory.mktemp("laser") / "new" / "calibration.json")
    bench = Bench(settings, FLAWS).rest()
    assert "Run `mmec calibrate`" in bench.pointer.fault
    assert bench.point((300, 200)).text == Reason.UNCALIBRATED
    answer = bench.calibrate()
    assert answer.success and "over 19 dots" in answer.text, answer.text
    assert not bench.pointer.fault and bench.rest().point((300, 200)).success
    return Path(settings.calibration)


@pytest.fixture
def settings(saved, tmp_path):
    return fixed(shutil.copy(saved, tmp_path))


def test_a_saved_calibration_hits_at_the_first_lighting(settings, saved):
    assert json.loads(saved.read_text())["error_deg"] < 0.2
    for pixel in (150, 130), (500, 350):
        bench = Bench(settings, FLAWS).rest()
        bench.ask(pixel)
        assert bench.run(2, lambda bench=bench: bench.sim.lit)
        assert math.degrees(angle_between(bench.dot, bench.source_view.direction(pixel))) < 0.3
        assert bench.pointer.watching


def test_a_calibration_outlives_binning(settings):
    assert Bench(settings, FLAWS, scene=clutter(0, 320, 240)).rest().point((150, 100)).success


def test_a_file_saved_on_windows(settings):
    path = Path(settings.calibration)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Bench(settings, FLAWS).rest().point((300, 200)).success


@pytest.mark.parametrize("change", ["empty", "singular", "sign", "head", "camera", "zero"])
def test_a_calibration_that_does_not_fit_gives_no_beam(settings, change):
    path = Path(settings.calibration)
    if change == "empty":
        path.write_text("")
    if change == "singular":
        path.write_text(json.dumps(json.loads(path.read_text()) | {"homography": [0] * 9}))
    settings = replace(
        settings, invert_pan=change == "sign", head="joints" if change == "head" else "maestro"
    )
    bench = Bench(settings, FLAWS, scene=clutter(0, 800 if change == "camera" else 640))
    bench.sim.zero_lost = change == "zero"
    assert bench.rest().point((300, 200)).text == Reason.UNCALIBRATED
    assert "mmec calibrate" in bench.pointer.fault


def test_a_head_that_was_knocked_aside_is_switched_off(settings):
    bench = Bench(settings, SimSettings(sim_mount_error_deg=8.0, sim_seed=3)).rest()
    assert bench.point((300, 200)).text == Reason.NO_DOT
    assert not bench.sim.lit


def test_no_sweep_with_anyone_in_view(tmp_path):
    bench = Bench(fixed(tmp_path / "c.json"), people=[Box(0, 400, 30, 480)]).rest()
    bench.pointer.calibrate(lambda *_: None)
    assert not bench.run(2, lambda: bench.sim.lit)
    assert bench.pointer.reason == Reason.SOMEONE_IN_VIEW and not list(tmp_path.iterdir())


def test_a_sweep_that_is_cut_short_keeps_the_old_calibration(settings):
    bench = Bench(settings, FLAWS).rest()
    homography = bench.lock.rig.homography
    bench.pointer.calibrate(lambda *_: None)
    bench.run(1.0)
    assert bench.point((300, 200)).success
    assert (bench.lock.rig.homography == homography).all() and not bench.lock.sweeping


def test_a_wrong_sign_is_named(tmp_path):
    bench = Bench(fixed(tmp_path / "c.json")).rest()
    truth = type(bench.sim).truth.fget

    class Mirrored(type(bench.sim)):
        @property
        def truth(self):
            view, dot = truth(self)
            return type(truth(self))(view, None if dot is None else dot * (1, -1, 1))

    bench.sim.__class__ = Mirrored
    assert "invert_tilt" in bench.calibrate().text
    assert bench.rest().sim.pose == Pose(0, 0)


def test_a_camera_on_the_head_needs_none():
    answer = Bench().rest().calibrate()
    assert not answer.success and "needs no calibration" in answer.text
