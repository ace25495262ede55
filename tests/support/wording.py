"""Small stand-ins for the sets of human-written sentences, in their file formats."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mmec.training.corpora import human_rules
from mmec.training.grammar import Grammar


def write_language(folder: Path, start: str = "", newline: str = "\n") -> Path:
    intents = {"yes": "yes indeed", "no": "that is false", "cancel": "cancel it", "maybe": "maybe"}
    intents |= {"greeting": "hello there", "repeat": "say it again"}
    rows = [f"{split}\t{i}\t{text}" for split in ("train", "test") for i, text in intents.items()]
    files = {
        "clinc150_subset.tsv": ["split\tintent\tutterance", *rows],
        "hwu64_general.tsv": ["split\tintent\tutterance", "train\taffirm\tyeah please."],
        "scout_robot_repairs.tsv": ["utterance", "turn <pause> by ten degrees", "the other door"],
        "minecraft_msdc_pairs.tsv": ["u1", "add two (2) blocks"],
        "vg_objects.tsv": ["name", "muffin"],
        "lvis_v1.tsv": ["name", "bow_(weapon)", "alarm_clock"],
        "vg_attributes.tsv": ["name", "octagonal"],
        "huric_en.jsonl": [_huric(f"bring the red book to room {n}") for n in range(20)],
    }
    folder.mkdir(exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_bytes((start + newline.join(lines) + newline).encode())
    return folder


@cache
def small_grammar(held_out: bool = False) -> Grammar:
    with TemporaryDirectory() as folder:
        return Grammar(human_rules(write_language(Path(folder)), held_out), held_out)


def _huric(sentence: str) -> str:
    theme = {"role": "Theme", "start": 1, "end": 4, "head": "book"}
    frames = [{"frame": "Bringing", "elements": [theme]}]
    return json.dumps({"sentence": sentence, "tokens": sentence.split(), "frames": frames})
