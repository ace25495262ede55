"""`mmec eval`: accuracy on labelled photos, videos and bags."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mmec.cli.options import add_json, add_settings, settings
from mmec.errors import InputError, SettingError
from mmec.evaluation import comparison, grounding
from mmec.evaluation.cases import Case, load_cases
from mmec.evaluation.markdown import document, markdown_table, printable
from mmec.evaluation.outcome import Outcome
from mmec.evaluation.page import comparison_page, page
from mmec.evaluation.runner import Evaluator
from mmec.evaluation.summary import summarize
from mmec.evaluation.tables import markdown
from mmec.pipeline.files import Files
from mmec.pipeline.pipeline import Pipeline
from mmec.pointing.sampling import Strategy
from mmec.recording.folder import recorded_bags


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cases", type=Path, nargs="*", metavar="CASES.jsonl", help="one or more case files")
    add(
        "--strategy",
        choices=[strategy.value for strategy in Strategy],
        help="run this video strategy alone, which is quicker (default: all five)",
    )
    add("--stride", type=int, default=10, metavar="N", help="average every Nth frame (default: 10)")
    add("--out", type=Path, metavar="FOLDER", help="write report.html, report.json and report.md")
    add(
        "--compare",
        type=Path,
        nargs=2,
        metavar=("BEFORE", "AFTER"),
        help="run nothing, and compare the folders that two runs wrote, case by case",
    )
    add_json(parser)
    add_settings(parser)


def run(args: Namespace) -> int:
    if bool(args.cases) == bool(args.compare):
        raise SettingError("Give either case files, or --compare with the folders of two runs.")
    if args.compare:
        return _compare(args)
    if args.stride < 1:
        raise SettingError(f"--stride must be at least 1, not {args.stride}.")
    if any(map(grounding.holds_expressions, args.cases)):
        return _run_expressions(args)
    cases, (preset, runtime) = load_cases(args.cases), settings(args)
    _make_folder(args.out)
    _mention_unlabelled(cases)
    names = [args.strategy] if args.strategy else [preset.pointing.strategy, *Strategy]
    strategies = list(dict.fromkeys(map(Strategy, names)))
    evaluator = Evaluator(Pipeline(preset, runtime), strategies, args.stride, bool(args.out))
    progress = tqdm(evaluator.run(cases), total=len(cases), unit="case", disable=None)
    order = {case: position for position, case in enumerate(cases)}
    outcomes = sorted(progress, key=lambda outcome: order[outcome.case])

    summary = summarize(outcomes, args.preset, args.stride)
    reports = {"md": markdown(summary)} | ({"html": page(summary, outcomes)} if args.out else {})
    if args.out:
        _write_pictures(args.out, outcomes)
    return _report(args, summary, reports)


def _compare(args: Namespace) -> int:
    compared = comparison.compare(*map(comparison.Run.read, args.compare))
    _make_folder(args.out)
    reports = {"md": document(comparison.headline(compared), comparison.tables(compared))}
    reports |= {"html": comparison_page(compared)} if args.out else {}
    return _report(args, compared, reports, "comparison")


def _mention_unlabelled(cases: list[Case]) -> None:
    """A study whose failures are left out looks better than it is."""
    named = {case.path.resolve() for case in cases}
    for folder in dict.fromkeys(case.case_file.parent for case in cases):
        if left := sum(bag.resolve() not in named for bag in recorded_bags(folder)):
            print(
                f"mmec: Recorded corrections without a case: {left}. The figures leave them out; "
                f"label them with `mmec label {folder}`.",
                file=sys.stderr,
            )


def _write_pictures(folder: Path, outcomes: list[Outcome]) -> None:
    """For a later comparison."""
    with _writing(folder):
        for index, outcome in enumerate(outcomes):
            file = comparison.picture_file(folder, index)
            file.parent.mkdir(exist_ok=True)
            file.unlink(missing_ok=True)
            if outcome.picture:
                file.write_bytes(outcome.picture)


def _run_expressions(args: Namespace) -> int:
    """Only a store that `MMEC_STORE` or the parameters name is used."""
    _make_folder(args.out)
    preset, runtime = settings(args)
    files = Files(None, runtime, preset.reference, preset)
    summary = grounding.evaluate(files, args.cases)
    return _report(args, summary, {"md": markdown_table(grounding.table(summary))})


def _report(
    args: Namespace, summary: dict[str, Any], reports: dict[str, str], name: str = "report"
) -> int:
    """Print and write the `reports`, which go by their suffix. Returns the exit status."""
    reports = {"json": json.dumps(summary)} | reports
    print(reports["json" if args.json else "md"])
    if args.out:
        with _writing(args.out):
            for suffix, text in reports.items():
                (args.out / f"{name}.{suffix}").write_text(text + "\n", encoding="utf-8")
    if "html" in reports:
        print(f"With pictures: {args.out / name}.html", file=sys.stderr)
    for error in (errors := summary.get("errors", [])):
        print(f"mmec: {printable(error)}", file=sys.stderr)
    return 1 if errors else 0


def _make_folder(folder: Path | None) -> None:
    """Before the work, so that a folder that cannot be written wastes none."""
    if folder:
        with _writing(folder):
            folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error
