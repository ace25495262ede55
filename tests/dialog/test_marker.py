import time

import pytest

from mmec.dialog.marker import Marker


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MMEC_CACHE", str(tmp_path))


def restarted_in_a_correction(listeners):
    Marker("dialog").set(True, listeners)
    return Marker("dialog")


def test_the_apology_waits_for_every_listener_and_comes_once():
    marker = restarted_in_a_correction(2)
    assert [marker.apology_is_due(found) for found in (0, 1, 2, 2)] == [False, False, True, False]
    marker.set(False, 2)
    assert not Marker("dialog").apology_is_due(2)


def test_a_listener_that_has_left_only_delays_it(monkeypatch):
    marker, later = restarted_in_a_correction(2), time.monotonic() + 16
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert marker.apology_is_due(1)


def test_it_is_still_owed_after_a_second_crash():
    restarted_in_a_correction(1).set(False, 0)
    assert Marker("dialog").apology_is_due(1)


def test_it_does_not_interrupt_a_new_correction():
    marker = restarted_in_a_correction(2)
    marker.set(True, 1)
    assert not marker.apology_is_due(2)


def test_a_file_that_cannot_be_made_costs_only_the_apology():
    name = "n" * 300
    Marker(name).set(True, 1)
    assert not Marker(name).apology_is_due(1)
