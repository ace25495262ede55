"""The measures and reports, on outcomes whose figures can be worked out by hand."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from mmec.evaluation.cases import Case, Line
from mmec.evaluation.outcome import IOUS, Answer, Guess, Outcome, Stage
from mmec.evaluation.page import page
from mmec.evaluation.rates import rate
from mmec.evaluation.summary import summarize
from mmec.evaluation.tables import markdown
from mmec.geometry import Box
from mmec.pointing.sampling import Strategy

MAIN = Strategy.FIRST_MIDDLE
BOX = Box(0, 0, 10, 10)


def outcome(name, expected="forky", got="forky", tries=(), proposals=None, tags=(), **fields):
    """`tries` holds the IoU of each candidate, and `proposals` the best of each frame."""
    line = Line(file=name, label=expected, target_box=BOX if expected else None, tags=tags)
    guesses = {threshold: [Guess(BOX, 0.7, iou) for iou in tries] for threshold in IOUS}
    answer = Answer(got, proposals or [max(tries, default=0)], guesses)
    fields = {"held": True, "in_fan": True} | fields
    return Outcome(Case(Path("cases.jsonl"), 1, line), MAIN, {MAIN: answer}, ("a", "b"), **fields)


OUTCOMES = {
    "right": (outcome("right", got=" Forky", tries=[0.9], tags=["easy"], pointing=True), None),
    "quiet": (outcome("quiet", None, None, tags=["easy", "no-pointing"]), None),
    "loose": (outcome("loose", tries=[0.3]), Stage.PROPOSAL),
    "third": (outcome("third", tries=[0, 0.1, 0.6]), Stage.RANKING),
    "astray": (outcome("astray", tries=[0], in_fan=False), Stage.RAY),
    "handless": (outcome("handless", held=False), Stage.HAND),
    "misnamed": (outcome("misnamed", got="fork", tries=[0.8]), Stage.LABEL),
    "deaf": (outcome("deaf", got=None, proposals=[0.8]), Stage.LABEL),
    "eager": (outcome("eager", None, "fork"), Stage.LABEL),
    "broken": (outcome("broken", None, None, error="Cannot read broken"), Stage.FILE),
}
ALL = [each for each, _ in OUTCOMES.values()]


@pytest.mark.parametrize("name", OUTCOMES)
def test_the_stage_that_lost_it(name):
    each, stage = OUTCOMES[name]
    assert each.lost_by == stage


def test_the_papers_three_tables():
    summary = summarize(ALL, "default", 10)
    figures = summary["all"]["strategies"][MAIN]

    def counts(rates):
        return [(each["hits"], each["count"]) for each in rates]

    assert counts(figures["proposal_recall"].values()) == [(5, 7), (4, 7), (3, 7)]
    assert counts([figures["textual_accuracy"]]) == [(6, 10)]
    assert counts(figures["roi_accuracy"]["0.25"].values()) == [(3, 7), (3, 7), (4, 7)]
    assert counts(figures["roi_accuracy"]["0.75"].values()) == [(2, 7), (2, 7), (2, 7)]
    assert counts(figures["complete_output_accuracy"]["0.5"].values()) == [
        (2, 10),
        (2, 10),
        (3, 10),
    ]
    assert counts([summary["all"]["false_corrections"]]) == [(1, 2)]
    assert counts([summary["tags"]["easy"]["strategies"][MAIN]["textual_accuracy"]]) == [(2, 2)]
    assert counts(summary["pointing_reported"]["videos_and_bags"].values()) == [(1, 7), (0, 1)]
    assert counts(row["right"] for row in summary["calibration"]) == [(2, 5)]
    assert summary["errors"] == ["Cannot read broken"]


def test_thresholds_must_be_surpassed():
    assert not Answer("a", [0.9, 0.1]).proposes(0.5)
    assert Answer("a", [0.9, 0.1, 0.6]).proposes(0.5)
    assert not Answer("a", [0.5]).proposes(0.5)
    assert not outcome("edge", tries=[0.5]).complete(MAIN, 0.5, 1)


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(1, 4))
def test_intervals_are_wilsons_and_repeats_do_not_narrow_them(results, repeats):
    expected = binomtest(sum(results), len(results)).proportion_ci(method="wilson")
    found = rate(list(enumerate(results)) * repeats)
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-4)
    assert found.count == len(results) * repeats


def test_users_text_stays_text():
    hostile = "<script>alert(1)</script>|\x1b[2J"
    miss = replace(outcome(hostile, hostile, tags=[hostile]), words=(hostile, hostile))
    summary = summarize([miss], "default", 10)
    html, text = page(summary, [miss]), markdown(summary)
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert "\x1b" not in text
    assert "<script" not in text


def test_a_run_with_no_corrections_still_reports():
    quiet = [OUTCOMES["quiet"][0]]
    summary = summarize(quiet, "default", 10)
    assert summary["all"]["strategies"][MAIN]["roi_accuracy"]["0.5"]["1"]["share"] is None
    assert "100.0 (21-100)" in markdown(summary)
    assert "Misses (0)" in page(summary, quiet)
