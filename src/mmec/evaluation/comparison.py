"""Two runs on the same cases, compared case by case."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean

from pydantic import BaseModel, ValidationError

from mmec.errors import InputError
from mmec.evaluation.markdown import Table
from mmec.evaluation.outcome import MAIN_IOU, TRIES, same_label
from mmec.evaluation.rates import paired_change
from mmec.evaluation.summary import Json


class _Candidate(BaseModel):
    score: float
    iou: float


class Result(BaseModel):
    """One of the `cases` of a `report.json`. Older reports lack the fields with defaults."""

    case_file: str
    file: str
    u1: str | None
    u2: str | None
    expected_label: str | None
    target_box: tuple[float, float, float, float] | None
    label: str | None
    candidates: list[_Candidate]
    lost_by: str | None
    error: str | None
    excerpt: tuple[float | None, float | None] = (None, None)
    why: str | None = None
    ending: str | None = None
    turns: int | None = None
    seconds_to_yes: float | None = None

    @property
    def right_at(self) -> int | None:
        """The try at which the complete output is right, if that is among the first three."""
        if self.lost_by is None:
            return 1
        if self.error or not same_label(self.label, self.expected_label):
            return None
        # An IoU is stored rounded, so the first try is judged by `lost_by` alone.
        later = enumerate(self.candidates[1 : max(TRIES)], 2)
        return next((number for number, each in later if each.iou > MAIN_IOU), None)


class _Report(BaseModel):
    cases: list[Result]


@dataclass(frozen=True)
class Run:
    """`results` holds each case with its place in the report, under what identifies the case."""

    folder: Path
    results: dict[Hashable, tuple[int, Result]]

    @classmethod
    def read(cls, path: Path) -> "Run":
        """From the folder that `--out` wrote, or its `report.json`."""
        file = path / "report.json" if path.is_dir() else path
        try:
            report = _Report.model_validate_json(file.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from error
        except (ValidationError, UnicodeDecodeError) as error:
            raise InputError(f"{file} is no report of `mmec eval` on corrections.") from error
        results: dict[Hashable, tuple[int, Result]] = {}
        repeats: Counter[Hashable] = Counter()
        for index, each in enumerate(report.cases):
            case = each.file, each.u1, each.u2, each.expected_label, each.target_box
            repeats[case] += 1
            results[case, repeats[case]] = index, each
        return cls(file.parent, results)


def picture_file(folder: Path, index: int) -> Path:
    """Of the case at that place in the report in `folder`."""
    return folder / "pictures" / f"{index + 1}.jpg"


_MEASURES: dict[str, tuple[str, Callable[[Result], bool]]] = {
    "first_try": ("Right at the first try", lambda result: result.right_at == 1),
    "three_tries": ("Right within three tries", lambda result: result.right_at is not None),
    "confirmed": ("Corrections that end in a yes", lambda result: result.ending == "confirmed"),
}


def compare(before: Run, after: Run) -> Json:
    """Only cases that are the same in both count: one whose label was changed is left out."""
    shared = [(before.results[k], after.results[k]) for k in before.results if k in after.results]
    if not shared:
        raise InputError(f"The runs in {before.folder} and {after.folder} share no case.")
    pairs = [(old, new) for (_, old), (_, new) in shared]
    talks = [(old, new) for old, new in pairs if old.target_box and old.ending and new.ending]
    yeses = [(old, new) for old, new in talks if old.turns and new.turns]
    return {
        "before": str(before.folder),
        "after": str(after.folder),
        "cases": len(pairs),
        "left_out": len(before.results) + len(after.results) - 2 * len(pairs),
        "measures": {
            name: asdict(
                paired_change(
                    ((old.case_file, old.file, old.excerpt), right(old), right(new))
                    for old, new in counted
                )
            )
            for name, (_, right) in _MEASURES.items()
            if (counted := talks if name == "confirmed" else pairs)
        },
        "with_a_yes_in_both": {
            "cases": len(yeses),
            **{
                name: [
                    round(mean(getattr(r, name) or 0 for r in run), 2)
                    for run in zip(*yeses, strict=True)
                ]
                for name in ("turns", "seconds_to_yes")
            },
        },
        "changed": [
            {
                "file": old.file,
                "u1": old.u1,
                "u2": old.u2,
                "better": _cost(new) < _cost(old),
                "before": _side(old_index, old),
                "after": _side(new_index, new),
            }
            for (old_index, old), (new_index, new) in shared
            if old.right_at != new.right_at or ((old, new) in talks and _cost(old) != _cost(new))
        ],
    }


def _cost(result: Result) -> tuple[float, float]:
    return result.right_at or float("inf"), result.turns or float("inf")


def _side(index: int, result: Result) -> Json:
    fields = result.model_dump(include={"lost_by", "why", "ending", "turns", "candidates"})
    return {"index": index, "right_at": result.right_at} | fields


def headline(comparison: Json) -> str:
    text = f"From {comparison['before']} to {comparison['after']}, on {comparison['cases']} cases."
    if left_out := comparison["left_out"]:
        text += f" Left out: {left_out} that are in one run only, or were labelled differently."
    return text


def verdict(side: Json) -> str:
    text = f"right at try {side['right_at']}" if side["right_at"] else f"lost by {side['lost_by']}"
    return text + (f", a yes in {side['turns']} turns" if side["turns"] else "")


def tables(comparison: Json) -> list[Table]:
    yeses = comparison["with_a_yes_in_both"]
    every = [
        Table(
            "Percentages, and their change with its paired 95% interval",
            ["Measure", "Before", "After", "Change", "Interval", "Won", "Lost", "Verdict"],
            [[_MEASURES[name][0], *_cells(each)] for name, each in comparison["measures"].items()],
        ),
        Table(
            f"Means over the {yeses['cases']} cases that end in a yes in both",
            ["Measure", "Before", "After"],
            [
                [title, *(f"{value:.2f}" for value in yeses[name])]
                for name, title in [("turns", "Turns"), ("seconds_to_yes", "Seconds to the yes")]
                if yeses["cases"]
            ],
        ),
        Table(
            "Cases that changed",
            ["File", "Correction", "Before", "After"],
            [
                [each["file"], each["u2"] or "", verdict(each["before"]), verdict(each["after"])]
                for each in comparison["changed"]
            ],
        ),
    ]
    return [table for table in every if table.rows]


def _cells(change: Json) -> list[str]:
    low, high = 100 * change["low"], 100 * change["high"]
    return [
        f"{100 * change['before']:.1f}",
        f"{100 * change['after']:.1f}",
        f"{100 * (change['after'] - change['before']):+.1f}",
        f"{low:+.0f} to {high:+.0f}",
        str(change["won"]),
        str(change["lost"]),
        "better" if low > 0 else "worse" if high < 0 else "no clear change",
    ]
