import json
import re
from collections import Counter
from importlib.resources import files
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.correction.meaning import MODEL_ACTS, Act
from mmec.errors import InputError
from mmec.training.corpora import human_rules
from mmec.training.dialogues import Writer
from mmec.training.grammar import Grammar, parse_rules
from mmec.training.speech import parse, roughen
from support.wording import small_grammar, write_language


def test_the_grammars_notation():
    rules = parse_rules("# note\n[x]\n3* (a|(b|c)) {y} {Z}\nd\n\n[y]\n, e, f\n")
    rng, grammar = Random(0), Grammar(rules)
    said = Counter(grammar.say("x", rng, {"Z": "z"}) for _ in range(2000))
    assert set(said) == {"d"} | {f"{a} {b} z" for a in "abc" for b in "ef"}
    assert said["d"] == pytest.approx(500, abs=60)
    with pytest.raises(InputError, match="nothing_like_it"):
        grammar.say("nothing_like_it", rng)


@pytest.mark.parametrize("held_out", [False, True])
def test_every_line_of_the_wording_is_well_formed(held_out):
    rules = small_grammar(held_out).rules
    for line in {line for lines in rules.values() for line in lines}:
        assert line.count("(") == line.count(")"), line
        assert all(name.isupper() or name in rules for name in re.findall(r"\{(\w+)\}", line)), line


def test_no_held_out_template_trains():
    training, validation = small_grammar().rules, small_grammar(held_out=True).rules
    trained = {line for lines in training.values() for line in lines}
    replaced = [r for r in training if validation[r] != training[r] and not r.startswith("human")]
    assert len(replaced) > 10
    assert not trained & {line for rule in replaced for line in validation[rule]}


def test_no_idiom_gives_a_held_out_phrase_away():
    folder = files("mmec.training") / "wording"
    held_out = _clauses((folder / "held_out.txt").read_text("utf-8"))
    idioms = _clauses((folder / "idioms.txt").read_text("utf-8"))
    remarks = _clauses((folder / "remarks.txt").read_text("utf-8"))
    same = [each for each in held_out & (idioms | remarks) if each.count(" ") > 1]
    long = [idiom for idiom in idioms if idiom.count(" ") > 2]
    assert same + [each for each in held_out if any(idiom in each for idiom in long)] == []


def _clauses(wording):
    """Each stretch of words that the lines can give, between commas and slots."""
    lines, done = {line for rule in parse_rules(wording).values() for line in rule}, set()
    while lines:
        line = lines.pop()
        if choice := re.search(r"\(([^()]*)\)", line):
            lines |= {
                line[: choice.start()] + each + line[choice.end() :]
                for each in choice[1].split("|")
            }
        else:
            done |= {" ".join(each.split()) for each in re.split(r"[,?]|\{\w+\}", line)}
    return done


@pytest.mark.parametrize("held_out", [False, True])
def test_dialogues_cover_every_act_and_keep_to_its_rules(held_out):
    writer = Writer(small_grammar(held_out), Random(0))
    dialogues = [writer.dialogue() for _ in range(4000)]
    assert {dialogue.act for dialogue in dialogues} == set(MODEL_ACTS)
    for dialogue in dialogues:
        assert not set("<>{}()|@") & set(dialogue.u1.text + dialogue.u2.text), dialogue
        named = dialogue.act in (Act.CORRECTION, Act.TEACH, Act.POINT)
        assert bool(dialogue.meaning.label) == named, dialogue
        assert dialogue.confirming or dialogue.meaning.act not in (Act.YES, Act.NO, Act.ABORT)


@given(st.integers())
def test_fillers_and_slips_leave_a_name_whole(seed):
    marked = "please bring the <name:one colour you like>, you know"
    utterance = parse(roughen(marked, small_grammar(), Random(seed)))
    assert utterance.span_text("name") == "one colour you like"


def test_human_sets_are_read_however_they_were_saved(tmp_path):
    rules = human_rules(write_language(tmp_path / "plain"), held_out=False)
    assert rules == human_rules(write_language(tmp_path / "windows", "\ufeff", "\r\n\r\n"), False)
    assert rules["human_request"][0].startswith("bring the <name:red book> to room")
    assert rules["human_talk"] == ["turn by ten degrees", "add two 2 blocks"]
    assert rules["noun"] == ["muffin", "bow", "alarm clock"]
    held_out = human_rules(tmp_path / "plain", held_out=True)
    assert not set(rules["human_request"]) & set(held_out["human_request"])


def test_what_is_searched_for_is_marked_without_its_preposition(tmp_path):
    sought = {"role": "Sought_entity", "start": 1, "end": 4, "head": "towel"}
    row = {
        "sentence": "look for the towel",
        "frames": [{"frame": "Locating", "elements": [sought]}],
    }
    with (write_language(tmp_path) / "huric_en.jsonl").open("a") as file:
        print(json.dumps(row | {"tokens": row["sentence"].split()}), file=file)
    both = [text for part in (False, True) for text in human_rules(tmp_path, part)["human_request"]]
    assert "look for the <name:towel>" in both


def test_a_missing_or_broken_set_is_named(tmp_path):
    with pytest.raises(InputError, match="clinc150_subset"):
        human_rules(tmp_path, held_out=False)
    (write_language(tmp_path) / "lvis_v1.tsv").write_text("id\n1\n")
    with pytest.raises(InputError, match="'name'"):
        human_rules(tmp_path, held_out=False)
