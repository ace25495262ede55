"""One test for each of the beam's rules, on a simulated clock."""

import math
from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.errors import SettingError
from mmec.geometry import Box, Intrinsics
from mmec.laser.kinematics import Pose, View
from mmec.laser.order import Order
from mmec.laser.safety import CARRY_S, MEMORY_S, Crowd, Reason
from mmec.laser.settings import LaserSettings
from mmec.laser.watch import Word
from mmec.testing.laser_bench import TICK_S, Bench, Sensor

TARGET = (400, 200)
IN_THE_WAY = Box(360, 100, 440, 400)
SIM = LaserSettings(head="sim")
REAL = LaserSettings(head="maestro", live_camera=True)  # The real rules, on the simulated head.


def lit(settings=REAL, **options):
    bench = Bench(settings, **options).rest()
    bench.run(0.6)
    assert bench.point(TARGET).success and bench.sim.lit
    return bench


def refusal(bench, pixel=TARGET):
    """The reason for a refusal in which the beam was never on."""
    answer = bench.rest().ask(pixel)
    assert bench.run(10, lambda: answer.success is not None or bench.sim.lit)
    assert not bench.sim.lit and not answer.success
    return answer.text


def goes_off(bench, within_s):
    return bench.run(within_s, lambda: not bench.sim.lit) and not bench.run(
        3, lambda: bench.sim.lit
    )


def test_off_at_the_start_whatever_is_wanted():
    bench = Bench(REAL)
    bench.lock.want_beam = True
    assert not bench.run(1, lambda: bench.sim.lit)


def test_on_for_a_capped_time_then_back_to_watching():
    bench = Bench(replace(REAL, beam_s=2.0)).rest()
    bench.ask(TARGET)
    bench.run(2, lambda: bench.sim.lit)
    first_s = bench.now
    bench.run(1.9)
    assert bench.sim.lit and not bench.pointer.watching
    assert goes_off(bench, first_s + 2.0 + TICK_S - bench.now)
    assert bench.pointer.watching and bench.sim.pose == (0, 0) and not bench.pointer.reason


def test_the_cap_has_a_limit():
    with pytest.raises(SettingError, match="beam_s"):
        LaserSettings(beam_s=60.0)


def test_off_on_request_and_on_close():
    bench = lit()
    bench.pointer.off()
    assert goes_off(bench, 0)
    bench = lit()
    bench.pointer.close()
    assert not bench.sim.lit


@pytest.mark.parametrize(
    "person", [IN_THE_WAY, Box(380, -50, 420, 210), Box(440, 190, 500, 400)], ids=str
)
def test_never_on_a_person_nor_near_a_head(person):
    assert refusal(Bench(REAL, people=[Box(20, 50, 120, 450), person])) == Reason.PERSON


def test_beside_a_persons_legs_is_allowed():
    lit(people=[Box(450, 0, 510, 230)])


@pytest.mark.parametrize("detector_s", [0.01, 0.1, 0.4])
@pytest.mark.parametrize("seen", [True, False])
def test_off_with_the_first_frame_of_a_person_and_for_good(detector_s, seen):
    bench = lit(detector_s=detector_s)
    assert not bench.run(1, lambda: not bench.sim.lit)
    bench.people, bench.detector = [IN_THE_WAY], None if seen else lambda image: []
    assert bench.run(0.08, lambda: not bench.sim.lit)
    bench.people = []
    assert goes_off(bench, 0) and bench.pointer.reason in (Reason.DISTURBED, Reason.PERSON)


def test_a_change_ends_the_beam_however_slow_it_is():
    bench, sensor = lit(), Sensor()
    started_s = bench.now

    def fading_in(image):
        image = image.copy()
        part = Box(300, 220, 350, 270).cut(image)
        part[:] = np.minimum(part + 10 * (bench.now - started_s), 255)
        return sensor(image)

    bench.camera = fading_in
    assert goes_off(bench, 2.0) and bench.pointer.reason == Reason.DISTURBED


def test_sway_drifting_exposure_and_distant_motion_leave_it_on():
    bench, sensor, random = lit(), Sensor(), np.random.default_rng(0)

    def lifelike(image):
        shift = np.column_stack([np.eye(2), np.full(2, 2 * math.sin(9 * bench.now))])
        image = cv2.warpAffine(image, shift, (640, 480))
        image[:100, :100] = random.integers(255)
        return sensor(cv2.convertScaleAbs(image, alpha=random.uniform(0.95, 1.05)))

    bench.camera = lifelike
    assert not bench.run(1, lambda: not bench.sim.lit)


def test_no_beam_while_something_moves_beside_the_target():
    bench, sensor, random = Bench(REAL), Sensor(), np.random.default_rng(0)

    def waving(image):
        image = image.copy()
        image[250:290, 330:370] = random.integers(255, size=3)
        return sensor(image)

    bench.camera = waving
    assert refusal(bench) == Reason.DISTURBED


def test_faces_are_searched_for_under_the_dot_at_each_rest():
    searched = []
    bench = lit(faces=lambda image, dot: searched.append(dot) or [])
    count = len(searched)
    bench.run(1)
    assert len(searched) == count and searched[0].contains((320, 240))
    assert refusal(Bench(REAL, faces=lambda image, dot: [dot.grown(-20)])) == Reason.PERSON


def test_a_person_who_has_just_left_still_blocks_that_direction():
    bench = Bench(REAL, people=[IN_THE_WAY])
    assert refusal(bench) == Reason.PERSON
    bench.people = []
    assert refusal(bench) == Reason.PERSON
    bench.run(MEMORY_S)
    assert bench.point(TARGET).success


def test_a_person_at_the_edge_blocks_what_lies_beyond_it():
    view = View(Intrinsics.from_fov(640, 480, math.radians(65)), Pose.from_degrees(20, 0).rotation)
    crowd = Crowd()
    crowd.add([Box(600, 100, 640, 400)], view, 0.0)
    assert crowd.blocks(view.direction((700, 300)), 0.01, 1.0)
    assert not crowd.blocks(view.direction((500, 300)), 0.01, 1.0)
    assert not crowd.blocks(-view.direction((620, 300)), 0.01, 1.0)


def test_no_beam_without_word_on_people():
    assert refusal(Bench(REAL, detector_s=math.inf)) == Reason.STALE
    assert refusal(Bench(REAL, detector_s=CARRY_S)) == Reason.STALE


def test_word_from_before_the_move_an_unknown_frame_or_another_rest_is_not_fresh():
    bench = Bench(REAL, detector_s=math.inf).rest()
    before_s = bench.stamp_s
    bench.ask((325, 238))
    for _ in range(100):
        for stamp_s in (before_s, bench.stamp_s + 5, 0.0, math.nan):
            bench.lock.note_people(Word(stamp_s, []), bench.now)
        bench.lock.note_people(Word(bench.stamp_s, [], still_since=before_s), bench.now)
        bench.step()
        assert not bench.sim.lit


def test_off_when_the_detector_dies():
    bench = lit()
    bench.detector_s = math.inf
    assert goes_off(bench, CARRY_S) and bench.pointer.reason == Reason.STALE


def test_old_word_holds_only_while_nothing_near_the_beam_changes():
    bench = lit(detector_s=0.2)
    assert not bench.run(1, lambda: not bench.sim.lit)
    bench.detector_s = math.inf
    bench.run(0.1)
    bench.people = [Box(480, 170, 500, 230)]  # 9° away, and 20 by 60 pixels.
    assert goes_off(bench, 0.08)


def test_a_beam_that_late_word_has_ended_stays_off():
    bench = lit()
    bench.detector_s = math.inf
    assert bench.run(CARRY_S, lambda: not bench.sim.lit)
    bench.detector_s = 0.01
    assert goes_off(bench, 0)


@pytest.mark.parametrize(
    ("late_s", "sent_earlier_s", "heeded"),
    [(0.01, 0.001, False), (0.01, -0.001, True), (0.5, 0.001, True), (0.01, 5.0, True)],
)
def test_of_a_request_and_an_off_the_one_sent_last_counts(late_s, sent_earlier_s, heeded):
    for first, second in permutations([Order.admits_request, Order.admits_off]):
        order = Order()
        assert first(order, 100.0, 7.0)
        assert second(order, 100.0 - sent_earlier_s, 7.0 + late_s) == heeded


@pytest.mark.parametrize("failure", ["silent", "same picture", "same stamp"])
def test_off_when_the_camera_freezes(failure):
    bench = lit()
    last, stamp_s, sensor = bench.lock.picture.image, bench.stamp_s, bench.camera

    def frozen(image):
        if failure == "same stamp":
            bench.clock_offset_s = stamp_s - bench.now
        return {"silent": None, "same picture": last, "same stamp": sensor(image)}[failure]

    bench.camera = frozen
    assert goes_off(bench, 0.35)


def test_a_camera_that_never_had_noise_is_judged_by_its_stamps():
    lit(camera=lambda image: image)


def test_off_when_the_camera_is_covered_or_shaken():
    assert refusal(Bench(REAL, camera=lambda image: image // 20)) == Reason.BLIND
    bench, sensor, shifts = lit(), Sensor(), iter(range(8, 10_000, 8))
    bench.camera = lambda image: sensor(np.roll(image, next(shifts), axis=1))
    assert goes_off(bench, 0.1)


@pytest.mark.parametrize("trouble", [{"clock_offset_s": 1.0}, {"clock_offset_s": -1.0}])
def test_a_clock_that_is_off_blocks_only_a_real_beam_that_relies_on_it(trouble):
    assert refusal(Bench(REAL, **trouble)) == Reason.CLOCK
    lit(replace(REAL, camera_clock="own"), **trouble)
    lit(SIM, **trouble)


def test_a_camera_that_lags_gets_no_beam():
    assert refusal(Bench(REAL, camera_s=0.4)) == Reason.CLOCK
    assert refusal(Bench(REAL, camera_s=0.28, detector_s=0.3)) == Reason.STALE


def test_ten_degrees_round_the_beam_must_be_in_view():
    narrow = Intrinsics.from_fov(640, 480, math.radians(22))
    assert refusal(Bench(REAL, intrinsics=narrow)) == Reason.OUT_OF_VIEW
    assert refusal(Bench(replace(SIM, camera="fixed")), (600, 240)) == Reason.OUT_OF_VIEW


def test_a_real_beam_needs_a_live_camera_and_real_time():
    assert refusal(Bench(replace(REAL, live_camera=False))) == Reason.NOT_LIVE
    bench = lit()
    bench.lock.simulated_time = True
    assert goes_off(bench, TICK_S) and refusal(bench) == Reason.NOT_LIVE


def test_off_when_simulated_time_pauses():
    bench = lit(SIM)
    bench.lock.simulated_time = True
    bench.lock.note_clock(1, bench.now)
    assert not bench.run(0.2, lambda: not bench.sim.lit)
    bench.lock.note_clock(1, bench.now)
    assert goes_off(bench, 0.15) and bench.pointer.reason == Reason.STALE


_PIXELS = st.tuples(st.floats(0, 640), st.floats(0, 480))
_EVENTS = st.one_of(
    _PIXELS, st.sampled_from(["off", "enter", "leave", "stall", "resume"]), st.just(TARGET)
)


@settings(max_examples=20)
@given(st.lists(st.tuples(_EVENTS, st.floats(0, 1.2)), min_size=3, max_size=7))
def test_any_sequence_keeps_the_beam_off_people_and_off_while_moving(events):
    bench = Bench(SIM).rest()
    answers, entered_s = [], math.inf

    def unsafe():
        if not bench.sim.lit:
            return False
        on_person = IN_THE_WAY.contains(bench.source_view.pixel(bench.dot))
        return bench.sim.moving or (on_person and bench.now - entered_s > 0.08)

    for event, wait_s in events:
        if event == "off":
            bench.pointer.off()
        elif event == "enter":
            bench.people, entered_s = [IN_THE_WAY], min(entered_s, bench.now)
        elif event == "leave":
            bench.people, entered_s = [], math.inf
        elif event in ("stall", "resume"):
            bench.detector_s = 5.0 if event == "stall" else 0.07
        else:
            answers.append(bench.ask(event))
        assert not bench.run(wait_s, unsafe)
    bench.rest()
    assert all(answer.success is not None for answer in answers)
