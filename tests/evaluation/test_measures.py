"""The measures and reports, on outcomes whose figures can be worked out by hand."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from mmec.cli.main import main
from mmec.evaluation.cases import Case, Line
from mmec.evaluation.explanation import why
from mmec.evaluation.outcome import IOUS, Answer, Guess, Outcome, Stage
from mmec.evaluation.page import page
from mmec.evaluation.rates import paired_change, rate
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
    "wrong hand": (outcome("left", tries=[0, 0.9], in_fan=False, off_ray_deg=71), Stage.RAY),
    "handless": (outcome("handless", held=False), Stage.HAND),
    "misnamed": (outcome("misnamed", got="fork", tries=[0.8]), Stage.LABEL),
    "deaf": (outcome("deaf", got=None, proposals=[0.8], held=False), Stage.LABEL),
    "eager": (outcome("eager", None, "fork"), Stage.LABEL),
    "broken": (outcome("broken", None, None, error="Cannot read broken"), Stage.FILE),
}
ALL = [each for name, (each, _) in OUTCOMES.items() if name != "wrong hand"]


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


def test_each_miss_says_what_caused_it():
    expected = {
        "handless": "Nobody was seen to point.",
        "wrong hand": "71° off the ray",
        "loose": "IoU of 0.30",
        "third": "place 3",
        "misnamed": "Expected “forky”, got “fork”.",
        "eager": "Expected no correction",
        "broken": "Cannot read",
    }
    misses = [OUTCOMES[name][0] for name in expected]
    html = page(summarize(misses, "default", 10), misses)
    for miss, text in zip(misses, expected.values(), strict=True):
        assert text in why(miss) and text in html
    assert html.count("Expected") == 2 and '<td class="match">0.60</td>' in html


def talk(name, turns, **fields):
    ending = {"ending": "confirmed", "seconds_to_yes": 2.0 * turns} if turns else {}
    tries = [0] * (turns - 2) + [0.9] if turns else [0]
    return outcome(name, tries=tries, turns=turns, **{"ending": "exhausted"} | ending | fields)


def test_the_conversation_is_scored_on_corrections():
    talks = [talk("a", 2), talk("b", 2), talk("c", 5), talk("d", None), OUTCOMES["quiet"][0]]
    summary = summarize(talks, "default", 10)
    scored = summary["all"]["conversation"]
    assert (scored["confirmed"]["hits"], scored["confirmed"]["count"]) == (3, 4)
    assert (scored["endings"]["exhausted"], scored["endings"]["no_question"]) == (1, 0)
    assert (scored["turns"]["mean"], scored["seconds_to_yes"]["median"]) == (3, 4)
    assert "3 of 4: 75.0" in markdown(summary)


@pytest.mark.parametrize("count", [10, 30, 100])
@pytest.mark.parametrize(("won", "lost"), [(0.02, 0.02), (0.15, 0.05), (0.4, 0.0)])
def test_the_paired_interval_holds_the_true_change_95_times_in_100(count, won, lost):
    steps = np.random.default_rng(0).choice([1, -1, 0], (400, count), p=[won, lost, 1 - won - lost])
    runs = [[(i, s < 0, s > 0) for i, s in enumerate(row)] for row in steps.tolist()]
    changes = [paired_change(run) for run in runs]
    assert np.mean([change.low <= won - lost <= change.high for change in changes]) > 0.92
    thrice = paired_change(runs[0] * 3)  # Three wordings of each recording prove no more.
    assert (thrice.low, thrice.high) == pytest.approx((changes[0].low, changes[0].high), abs=1e-3)


def test_two_runs_are_compared_case_by_case(tmp_path, capsys):
    runs = {
        "old": [talk("<b>won", 3), talk("lost", 2), talk("same", 2), talk("relabelled", 2)],
        "new": [talk("same", 2), talk("lost", None), talk("<b>won", 2), outcome("relabelled", "x")],
    }
    for name, outcomes in runs.items():
        (tmp_path / name / "pictures").mkdir(parents=True)
        (tmp_path / name / "report.json").write_text(json.dumps(summarize(outcomes, "default", 10)))
    (tmp_path / "old/pictures/1.jpg").write_bytes(b"old")
    (tmp_path / "new/pictures/3.jpg").write_bytes(b"new")
    folders = [str(tmp_path / name) for name in runs]
    assert main(["eval", "--compare", *folders, "--json", "--out", str(tmp_path)]) == 0

    compared = json.loads(capsys.readouterr().out)
    assert (compared["cases"], compared["left_out"]) == (3, 2)
    assert [(m["won"], m["lost"]) for m in compared["measures"].values()] == [
        (1, 1),
        (0, 1),
        (0, 1),
    ]
    assert [(c["file"], c["better"]) for c in compared["changed"]] == [
        ("<b>won", True),
        ("lost", False),
    ]
    assert compared["with_a_yes_in_both"]["turns"] == [2.5, 2]
    html, text = ((tmp_path / f"comparison.{kind}").read_text() for kind in ("html", "md"))
    assert 0 < html.index("base64,b2xk") < html.index("base64,bmV3")
    assert "<b>won" not in html + text and "no clear change" in text

    (tmp_path / "new" / "report.json").write_text("{}")
    for arguments in ["--compare", *folders], ["--compare", "gone", "gone"], []:
        assert main(["eval", *arguments]) == 1
