import json
import math

import pytest

from mmec.errors import InputError
from mmec.evaluation.cases import load_cases
from mmec.geometry import Box

GOOD = {"file": "a.mp4", "u1": "get Zoë", "u2": "no", "label": "Zoë", "target_box": [1, 2, 30, 40]}


def write(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_paths_are_relative_to_each_case_file(tmp_path):
    first = write(tmp_path / "one" / "cases.jsonl", GOOD | {"notes": "ignored"})
    second = write(tmp_path / "two" / "cases.jsonl", {"file": "bag", "start": 3, "tags": None})
    one, two = load_cases([first, second, first])
    assert (one.path, two.path) == (tmp_path / "one" / "a.mp4", tmp_path / "two" / "bag")
    assert (one.target, two.target) == (Box(1, 2, 30, 40), None)
    assert (two.excerpt.start_s, two.excerpt.end_s, two.tags) == (3, math.inf, ())


def test_a_file_saved_on_windows(tmp_path):
    path = tmp_path / "cases.jsonl"
    line = json.dumps(GOOD, ensure_ascii=False)
    path.write_bytes(f"{line}\r\n\r\n{line}".encode("utf-8-sig"))
    assert [case.line.label for case in load_cases([path])] == ["Zoë", "Zoë"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"u2": None}, "both u1 and u2"),
        ({"target_box": None}, "both label and target_box"),
        ({"target_box": [100, 200, 30, 40]}, r"not \[x1, y1, x2, y2\]"),
        ({"target_box": [0.1, 0.2, 0.5, 0.6]}, "in pixels"),
        ({"target_box": [0, 0, math.nan, 5]}, "target_box"),
        ({"start": 5, "end": 4}, "end must come after start"),
        ({"key_frame": -1}, "key_frame"),
        ({"tags": "table"}, "tags"),
        ({"file": "a\0b"}, "file"),
    ],
)
def test_a_bad_line_is_named(tmp_path, change, message):
    with pytest.raises(InputError, match=f"cases.jsonl, line 2: .*{message}"):
        load_cases([write(tmp_path / "cases.jsonl", GOOD, GOOD | change)])


def test_empty_and_missing_case_files(tmp_path):
    with pytest.raises(InputError, match="holds no case"):
        load_cases([write(tmp_path / "empty.jsonl")])
    with pytest.raises(InputError, match=r"Cannot read .*missing\.jsonl"):
        load_cases([tmp_path / "missing.jsonl"])
