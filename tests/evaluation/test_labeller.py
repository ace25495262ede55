"""`mmec label`, in Chromium and with the real SAM."""

import json
import shutil
from contextlib import closing
from importlib.resources import files

import cv2
import pytest
from selenium.webdriver import Keys

from mmec.cli.main import main
from mmec.errors import InputError
from mmec.evaluation.cases import load_cases
from mmec.evaluation.labeller import film
from mmec.evaluation.labeller.catalogue import Catalogue
from mmec.evaluation.labeller.outliner import Outliner
from mmec.evaluation.labeller.server import Labeller, Save, serve
from mmec.geometry import Box
from mmec.media.sources import frames
from mmec.recording.folder import DRAFT
from mmec.runtime.settings import RuntimeSettings
from support.browser import DESKTOP, Browser
from support.stand_in import eventually

BAG = files("mmec") / "assets" / "demo" / "bag"
TOY, MUG = Box(438, 259, 497, 346), Box(263, 326, 303, 368)
WORDS = {"u1": "point at forky", "u2": "no, I meant this one", "label": "forky"}


@pytest.fixture
def study(tmp_path):
    """A correction that failed, one with a wrong box, and a photo."""
    for name in "a_failed", "b_wrong":
        shutil.copytree(BAG, tmp_path / name)
    (tmp_path / "a_failed" / DRAFT).write_text(
        json.dumps(WORDS | {"live": {"ending": "timed_out"}})
    )
    wrong = {"file": "b_wrong", **WORDS, "target_box": MUG, "key_frame": 39, "mine": "<b>ü"}
    (tmp_path / "cases.jsonl").write_text("\ufeff" + json.dumps(wrong) + "\r\n")
    cv2.imwrite(str(tmp_path / "c.png"), next(frames(BAG)).image)
    return tmp_path


def test_click_draw_and_save(study):
    site = serve(Labeller(Catalogue(study), Outliner(RuntimeSettings())), 0)
    with closing(site), Browser() as browser:

        def opened(name):
            browser.shows("#entries [aria-current=true]", name)
            eventually(lambda: not browser.each("#view.blank"))

        browser.resize(*DESKTOP)
        browser.open(site.url)
        opened("to label: timed out")
        browser.drag(TOY.center, TOY.center)
        eventually(lambda: browser.each("#overlay .marked"), 300)
        for _ in range(3):  # The first box may be that of the toy's belly.
            if Box(*json.loads(f"[{browser.each('[name=box]', 'e.value')[0]}]")).iou(TOY) < 0.5:
                browser.drag(TOY.center, TOY.center)
        browser.find("#save").click()
        opened("c.png")
        browser.find("[name=none]").click()
        browser.find("#save").click()
        browser.shows("#problem", "give both utterances")
        browser.find("[name=u1]").send_keys("go home", Keys.TAB, "now sit", Keys.ENTER)
        browser.shows("#progress", "3 labelled, 0 to label")
        browser.find("#entries li:nth-child(2) button").click()
        opened("b_wrong")
        browser.find("#frame").send_keys(Keys.ARROW_RIGHT)
        eventually(lambda: browser.each("#overlay .elsewhere"))
        browser.drag(TOY[2:], TOY[:2])
        browser.find("#save").click()
        browser.shows("#hint", "Saved")

    mended, clicked, photo = load_cases([study / "cases.jsonl"])
    assert mended.target.iou(TOY) > 0.9 and mended.line.key_frame == 40
    assert clicked.target.iou(TOY) > 0.8 and clicked.line.u2 == WORDS["u2"]
    assert (photo.target, photo.line.u2) == (None, "now sit")
    assert '"mine": "<b>ü"' in (study / "cases.jsonl").read_text()


def test_what_each_kind_of_path_opens(study, capsys):
    def opened(*paths):
        return [(each.case["file"], each.saved) for each in Catalogue(*paths).entries()]

    assert opened(study / "cases.jsonl") == [("a_failed", False), ("b_wrong", True)]
    assert opened(study / "b_wrong") == [("b_wrong", True)]
    assert opened(study / "c.png", study / "b_wrong" / "new.jsonl") == [("../c.png", False)]
    (study / "cases.jsonl").write_text('{"file": "a", "label": "b"}')
    assert main(["label", str(study)]) == main(["label", str(study / "gone")]) == 1
    assert "case 1" in capsys.readouterr().err


def test_a_long_recording_keeps_its_key_frame_and_a_bad_case_is_not_saved(study, monkeypatch):
    monkeypatch.setattr(film, "MAX_FRAMES", 8)
    labeller, before = Labeller(Catalogue(study), None), (study / "cases.jsonl").read_bytes()
    key = labeller.state()["entries"][1]["key"]
    kept = [number for number in range(200) if labeller.picture(f"{key}/{number}")]
    assert 39 in kept and 5 <= len(kept) <= 9
    for bad in {"target_box": [9, 9, 1, 1]}, {"target_box": TOY, "key_frame": 5000}:
        with pytest.raises(InputError):
            labeller.act(Save(action="save", key=key, values=WORDS | bad))
    assert (study / "cases.jsonl").read_bytes() == before
