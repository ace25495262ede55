"""`mmec eval` from end to end, with the real models."""

import json
import shutil
import tracemalloc
from importlib.resources import files

import cv2
import pytest

from mmec.cli.main import main
from mmec.evaluation.cases import load_cases
from mmec.evaluation.outcome import Stage
from mmec.evaluation.runner import Evaluator
from mmec.media.bag_writer import open_bag
from mmec.media.sources import frames
from mmec.pipeline.pipeline import Pipeline
from mmec.pointing.sampling import Strategy

DEMO = files("mmec") / "assets" / "demo"
CASE = json.loads((DEMO / "cases.jsonl").read_text())
TOY = CASE["target_box"]
MUG = next(thing["box"] for thing in CASE["objects"] if thing["name"] == "mug")
FORKY = {"u1": CASE["u1"], "u2": CASE["u2"], "label": "forky", "target_box": TOY}


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline()


@pytest.fixture(scope="module")
def images():
    return [frame.image for frame in frames(DEMO / "bag")]


def write_cases(folder, *lines):
    path = folder / "cases.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def evaluate(pipeline, folder, *lines):
    evaluator = Evaluator(pipeline, [Strategy.ONSET], stride=10, pictures=True)
    outcomes = evaluator.run(load_cases([write_cases(folder, *lines)]))
    return sorted(outcomes, key=lambda outcome: outcome.case.number)


def write_long_bag(folder, images, idle_frames):
    """The person stands about at 20 frames/s, and then plays the demo."""
    jpegs = [cv2.imencode(".jpg", image)[1] for image in images]
    with open_bag(folder) as bag:
        for number, jpeg in enumerate([jpegs[0]] * idle_frames + jpegs):
            bag.image(number / 20, jpeg)
            if text := {2: CASE["u1"], 40: CASE["u2"]}.get(number - idle_frames):
                bag.utterance(number / 20, text)


def test_simulated_bags(tmp_path, capsys):
    bags, out = tmp_path / "bags", tmp_path / "report"
    assert main(["simulate", str(bags), "--count", "5", "--fps", "5"]) == 0
    capsys.readouterr()
    cases = [str(DEMO / "cases.jsonl"), str(bags / "cases.jsonl")]
    assert main(["eval", *cases, "--strategy", "onset", "--json", "--out", str(out)]) == 0

    report = json.loads(capsys.readouterr().out)
    assert report == json.loads((out / "report.json").read_text())
    assert (report["all"]["cases"], report["all"]["corrections"]) == (6, 5)
    assert report["all"]["false_corrections"]["hits"] == 0
    simulated = report["case_files"][cases[1]]["strategies"]["onset"]
    assert simulated["textual_accuracy"]["hits"] == 5
    assert simulated["roi_accuracy"]["0.5"]["3"]["hits"] >= 1  # regions/test_rooms has the floor.
    assert (report["cases"][0]["ending"], report["cases"][0]["turns"]) == ("confirmed", 2)
    assert len(list((out / "pictures").iterdir())) == 6
    html, misses = (out / "report.html").read_text(), sum(report["all"]["lost_by"].values())
    assert html.count('src="data:image/jpeg;base64,/9j/') == html.count("src=") == misses
    assert "the person's turns" in (out / "report.md").read_text()


def test_every_strategy_finds_the_demos_object(pipeline):
    [outcome] = Evaluator(pipeline, list(Strategy), 10, False).run(
        load_cases([DEMO / "cases.jsonl"])
    )
    assert all(outcome.complete(strategy, 0.75, 1) for strategy in Strategy)


def test_unreadable_files_are_named_misses(tmp_path, capsys, images):
    cv2.imwrite(str(tmp_path / "good.png"), images[39])
    (tmp_path / "junk.mp4").write_text("no video")
    (tmp_path / "cut.mcap").write_bytes((DEMO / "bag" / "bag.mcap").read_bytes()[:300])
    names = ["gone.jpg", "junk.mp4", "cut.mcap"]
    cases = write_cases(tmp_path, *(FORKY | {"file": name} for name in [*names, "good.png"]))
    assert main(["eval", str(cases), "--json", "--preset", "paper"]) == 1

    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert all(name in printed.err for name in names)
    assert [case["lost_by"] for case in report["cases"][:3]] == ["file"] * 3
    recall = report["all"]["strategies"]["middle"]["proposal_recall"]["0.5"]
    assert (report["preset"], recall["hits"], recall["count"]) == ("paper", 1, 4)


def test_each_miss_names_its_stage_and_has_a_picture(pipeline, tmp_path, images):
    cv2.imwrite(str(tmp_path / "points.png"), images[39])
    cv2.imwrite(str(tmp_path / "nobody.png"), images[0][:, 330:])
    points = FORKY | {"file": "points.png"}
    expected = [
        (points, None),
        (FORKY | {"file": "nobody.png"}, Stage.HAND),
        (points | {"target_box": MUG}, Stage.RAY),
        (points | {"target_box": [380, 255, 386, 261]}, Stage.PROPOSAL),
        (points | {"label": "spoony"}, Stage.LABEL),
        (points | {"label": None, "target_box": None}, Stage.LABEL),
    ]
    outcomes = evaluate(pipeline, tmp_path, *(line for line, _ in expected))
    assert [outcome.lost_by for outcome in outcomes] == [stage for _, stage in expected]
    assert all(outcome.picture for outcome in outcomes)
    # Tracking ran once for the photo, whatever the number of its cases.
    assert len({o.timing.tracking_s for o in outcomes if o.case.line.file == "points.png"}) == 1


def test_a_bags_own_words_give_what_mmec_correct_gives_every_time(pipeline, tmp_path, images):
    shutil.copytree(DEMO / "bag", tmp_path / "bag")
    cv2.imwrite(str(tmp_path / "other.png"), images[30][:, ::-1])
    line = {"file": "bag", "label": "forky", "target_box": TOY}
    [first] = evaluate(pipeline, tmp_path, line)
    _, second = evaluate(pipeline, tmp_path, FORKY | {"file": "other.png"}, line)
    assert first.words == (CASE["u1"], CASE["u2"])
    assert first.answers == second.answers
    boxes = [candidate.box for candidate in pipeline.correct(tmp_path / "bag").candidates]
    assert [guess.box for guess in first.answers[first.main].guesses[0.5]] == boxes


def test_a_gesture_long_before_the_words_is_lost_by_the_hand(pipeline, tmp_path, images):
    jpegs = [cv2.imencode(".jpg", image)[1] for image in images]
    with open_bag(tmp_path / "late") as bag:
        for number, jpeg in enumerate(jpegs):
            bag.image(number / 20, jpeg)
        bag.image(29, jpegs[0])
        bag.utterance(30, CASE["u2"])
    [outcome] = evaluate(pipeline, tmp_path, FORKY | {"file": "late"})
    assert (outcome.lost_by, outcome.ending) == (Stage.HAND, "no_question")


def test_optional_keys(pipeline, tmp_path, images):
    write_long_bag(tmp_path / "long", images, idle_frames=100)
    line = FORKY | {"file": "long"}
    late, early, wrong_topic, no_such_frame = evaluate(
        pipeline,
        tmp_path,
        line | {"start": 5, "key_frame": 139, "image_topic": "/camera/image_raw/compressed"},
        line | {"end": 4},
        line | {"image_topic": "/rear/image_raw"},
        line | {"end": 4, "key_frame": 5000},
    )
    assert (late.lost_by, early.lost_by) == (None, Stage.HAND)
    assert "/camera/image_raw/compressed" in wrong_topic.error
    assert "ends before its key_frame" in no_such_frame.error


def test_memory_does_not_grow_with_the_bag(pipeline, tmp_path, images):
    peaks = []
    for idle_frames in (50, 50, 1000):  # The first run loads the models.
        write_long_bag(tmp_path / f"bag{len(peaks)}", images, idle_frames)
        if peaks:
            tracemalloc.start()
        [outcome] = evaluate(pipeline, tmp_path, FORKY | {"file": f"bag{len(peaks)}"})
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert outcome.lost_by is None
    assert peaks[2] - peaks[1] < 10 * images[0].nbytes
