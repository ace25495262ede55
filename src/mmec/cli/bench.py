"""`mmec bench`: mmec's speed on this machine, beside the alternatives in the same run."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mmec.benchmarks import following, live_clips, names, sizes, soak, speed_core, speed_graph
from mmec.benchmarks.speed import Row, demo_case, key_image, spread
from mmec.benchmarks.speed_baselines import Stock, StockOwl
from mmec.cli import options
from mmec.dialog.settings import DialogSettings
from mmec.errors import SettingError, unknown_name
from mmec.evaluation.cases import Case, load_cases
from mmec.media.sources import save_picture
from mmec.memory.store import Store
from mmec.pipeline.files import Files
from mmec.pipeline.pipeline import Pipeline
from mmec.pipeline.presets import Preset
from mmec.reference.settings import ReferenceSettings

_SPEED = ("tracking", "photo", "recording", "graph")
_SUITES = (*_SPEED, "names", "parity", "sizes", "bags", "clips", "following", "soak")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "suites", nargs="*", metavar="SUITE", help=f"{', '.join(_SUITES)} (default: the first four)"
    )
    add("--cases", type=Path, metavar="CASES.jsonl", help="photos and clips (default: the demo)")
    add("--annotations", type=Path, metavar="FILE", help="pictures for `names`, in COCO's format")
    add(
        "--count",
        type=int,
        metavar="N",
        help="photos or clips (8), minutes of a bag (60) or soak corrections (for 30 minutes)",
    )
    options.add_json(parser)
    options.add_device(parser)


def run(args: Namespace) -> int:
    for name in set(args.suites) - set(_SUITES):
        raise unknown_name("suite", name, _SUITES)
    if args.count is not None and args.count < 1:
        raise SettingError(f"--count must be at least 1, not {args.count}.")
    if "names" in args.suites and not args.annotations:
        raise SettingError("The suite `names` needs --annotations.")
    rows = []
    with TemporaryDirectory() as folder:
        cases = load_cases([args.cases]) if args.cases else _demo_cases(Path(folder))
        for row in _measure(args, cases):
            rows.append(asdict(row))
            if not args.json:
                print(_line(row), flush=True)
    if args.json:
        options.print_json(rows)
    return 0


def _measure(args: Namespace, cases: list[Case]) -> Iterator[Row]:
    pipeline, stock, count = Pipeline(runtime=options.runtime(args)), cache(Stock), args.count or 8
    owl, files = cache(StockOwl), lambda: Files(Store(None), pipeline.runtime, ReferenceSettings())
    # One case must teach the next nothing.
    forgetful = Pipeline(Preset(dialog=DialogSettings(learn=False)), options.runtime(args))
    suites = {
        "tracking": lambda: speed_core.tracking(pipeline, spread(cases, False, count)),
        "photo": lambda: speed_core.photos(pipeline, spread(cases, True, count), stock()),
        "recording": lambda: speed_core.recordings(pipeline, spread(cases, False, count)),
        "graph": lambda: speed_graph.live(cases, stock(), owl(), args.device),
        "names": lambda: names.names(files(), owl(), args.annotations, count),
        "parity": lambda: speed_core.parity(pipeline, [case for case in cases if case.target]),
        "sizes": lambda: sizes.pixels_and_views(options.runtime(args)),
        "bags": lambda: sizes.bags(args.count or 60, options.runtime(args)),
        "clips": lambda: live_clips.clips(forgetful, spread(cases, False, count), args.device),
        "following": lambda: following.following(forgetful, following.chosen(cases, count)),
        "soak": lambda: soak.soak(args.count, args.device),
    }
    for name in args.suites or _SPEED:
        yield from suites[name]()


def _demo_cases(folder: Path) -> list[Case]:
    """The demo bag, and its key frame as a photo."""
    bag = demo_case()
    save_picture(folder / "demo.jpg", key_image(bag))
    line = bag.line.model_copy(update={"file": "demo.jpg", "key_frame": None})
    return [bag, Case(folder / "cases.jsonl", 1, line)]


def _line(row: Row) -> str:
    line = f"{row.what:<50}{row.value:>9.4g} {row.unit:<12}"
    if row.baseline:
        line += f"baseline {row.baseline:>7.4g}, {row.baseline / row.value:.1f} times as much"
    return line.rstrip()
