"""What is cut from a conversation, and what the folder keeps."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.errors import InputError, SettingError
from mmec.evaluation.cases import load_cases
from mmec.geometry import Box
from mmec.media.encodings import encode_jpeg
from mmec.recording import case_file, history
from mmec.recording.clip import Choice, Picture, Said
from mmec.recording.cutter import Confirmed, Cutter
from mmec.recording.folder import Folder, recorded_bags

JPEG = encode_jpeg(np.random.default_rng(0).integers(0, 255, (64, 96, 3), np.uint8))
BOX = Box(10, 10, 40, 40)
COMMAND, CORRECTION = "bring me forky", "no, this one"


class Talk:
    """A dialog as the recorder hears it, before a camera of 10 frames/s whose clock is off."""

    def __init__(self):
        self.clips, self.now_s = [], 0.0
        self.cutter = Cutter(4.0, self.clips.append)
        self.history = self.cutter.history
        self.wait(1)

    def wait(self, seconds):
        for _ in range(round(10 * seconds)):
            self.now_s += 0.1
            self.cutter.see(Picture(self.now_s, 500 + self.now_s, JPEG))
            self.cutter.advance(self.now_s)

    def say(self, text, passed_on=False):
        self.history.said.append(Said(self.now_s, text))
        if passed_on:
            self.history.commands.append(Said(self.now_s, text))
        self.wait(0.5)

    def ask(self, tries=1):
        self.cutter.asking(self.now_s, round(10 * self.now_s), "forky", tries, tries - 1)
        self.wait(1)

    def end(self, ending, correction=False):
        self.cutter.listening(self.now_s, ending)
        if correction:
            yes = Confirmed(COMMAND, CORRECTION, "forky", BOX, 500 + self.now_s)
            self.cutter.confirmed(self.now_s + 0.01, yes)
        self.wait(1.5)

    def correct(self):
        self.say(CORRECTION)
        self.ask()
        self.say("yes")
        self.end("confirmed", correction=True)
        return self.clips[-1]


def kind(clip, wanted):
    return [event for event in clip.events if isinstance(event, wanted)]


def words(clip):
    return [said.text for said in kind(clip, Said)]


@pytest.fixture
def talk():
    talk = Talk()
    talk.say("something private", passed_on=True)
    talk.say(COMMAND, passed_on=True)
    return talk


def test_a_yes_labels_the_case_and_buttons_become_words(talk):
    talk.say(CORRECTION)
    talk.ask()
    talk.ask(2)
    stamp_s = 500 + talk.now_s
    talk.end("confirmed", correction=True)
    [clip] = talk.clips
    assert words(clip) == [COMMAND, CORRECTION, "no", "yes"]
    assert kind(clip, Picture)[clip.case["key_frame"]].stamp_s == stamp_s
    assert (clip.case["u1"], clip.case["u2"], clip.case["target_box"]) == (COMMAND, CORRECTION, BOX)
    assert clip.case["live"] == {"ending": "confirmed", "tries": 2, "seconds": 2.5}


def test_a_tap_tags_its_own_case_alone(talk):
    talk.history.taps_s.append(talk.now_s)
    assert [talk.correct().case.get("tags") for _ in range(2)] == [["tapped"], None]


def test_an_old_command_moves_up_with_the_robots_choice_and_its_picture(talk):
    seen = talk.history.picture_at(500 + talk.now_s - 0.3)
    talk.history.choices.append(Choice(talk.now_s, "", BOX, seen))
    talk.wait(100)
    assert len(talk.history.pictures) < 150
    for clip in talk.correct(), talk.correct():
        assert words(clip) == [COMMAND, CORRECTION, "yes"]
        [choice] = kind(clip, Choice)
        assert choice.picture is clip.events[0] and choice.picture.stamp_s == seen.stamp_s
        assert kind(clip, Said)[0].time_s < choice.time_s < kind(clip, Said)[1].time_s
        assert clip.events[-1].time_s - clip.events[0].time_s < 8


@pytest.mark.parametrize("ending", ["timed_out", "exhausted", "aborted", "unresolved", "shutdown"])
def test_a_failed_correction_is_kept_without_a_box(talk, ending):
    talk.say("No!", passed_on=True)
    talk.say("stop", passed_on=True)
    talk.say(CORRECTION)
    if ending != "unresolved":
        talk.ask()
    if ending == "shutdown":
        talk.cutter.finish(talk.now_s)
    talk.cutter.unresolved(talk.now_s)
    talk.end(ending)
    [clip] = talk.clips
    assert not clip.labelled and (clip.case["u1"], clip.case["u2"]) == (COMMAND, CORRECTION)
    assert clip.case["live"]["ending"] == ending.replace("shutdown", "aborted")


def test_lessons_and_the_robots_own_questions_are_not_kept(talk):
    talk.ask()
    talk.end("timed_out")
    talk.say("this is forky")
    talk.ask()
    talk.end("confirmed")
    assert not talk.clips


def test_a_question_that_never_ends_takes_bounded_memory(talk, monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 100 * len(JPEG))
    talk.say(CORRECTION)
    talk.ask()
    first = list(talk.history.pictures)
    talk.wait(300)
    assert len(talk.history.pictures) <= 100 and set(first) <= set(talk.history.pictures)


def test_a_full_folder_says_so_and_deletes_nothing(talk, tmp_path):
    clip, folder = talk.correct(), Folder(tmp_path / "study", limit_mb=1)
    noise = np.random.default_rng(0).integers(0, 1 << 16, (400, 400), np.uint16)
    clip = replace(clip, events=[Picture(0.0, 0.0, JPEG, noise), *clip.events])
    saved = []
    with pytest.raises(InputError, match="record_limit_mb"):
        while True:
            saved.append(folder.save(clip, 1e9))
    assert len(saved) > 1 and saved == recorded_bags(folder.path)
    assert [case.path for case in load_cases([folder.path / "cases.jsonl"])] == saved
    assert sum(file.stat().st_size for file in folder.path.rglob("*.*")) < 10**6
    assert not any(path.stat().st_mode & 0o077 for path in tmp_path.rglob("*"))
    saved[0].rename(tmp_path / "elsewhere")
    assert not folder.shortage()
    with pytest.raises(SettingError, match="Cannot record into"):
        Folder(folder.path / "cases.jsonl", 1)


@given(st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n", "\n\n"]), st.booleans())
def test_changing_a_case_leaves_the_other_lines_alone(tmp_path_factory, mark, ending, ends):
    path = tmp_path_factory.mktemp("cases") / "cases.jsonl"
    lines = ['{"file": "a"}', '{ "file":"ü\u2028",  "mine": 1 }', '{"file": "c"}']
    path.write_bytes((mark + ending.join(lines) + ending * ends).encode())
    case_file.change(path, None, {"file": "d"})
    case_file.change(path, {"file": "a"}, {"file": "A"})
    case_file.change(path, {"file": "c"}, None)
    with pytest.raises(InputError, match="changed"):
        case_file.change(path, {"file": "a"}, None)
    assert lines[1].encode() in path.read_bytes()
    files = [json.loads(line)["file"] for line in path.read_bytes().splitlines() if line]
    assert files == ["A", "ü\u2028", "d"]
