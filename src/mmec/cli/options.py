"""Options and output that several commands share."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from mmec.errors import InputError
from mmec.graph.params_file import offline_params
from mmec.jsonl import Model, read_lines
from mmec.media.settings import EDGES
from mmec.pipeline.presets import PRESETS, Preset
from mmec.runtime.settings import DEVICES, RuntimeSettings


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="where the models run")


def runtime(args: Namespace) -> RuntimeSettings:
    return RuntimeSettings(device=args.device)


def add_settings(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--preset", choices=PRESETS, default="default", help="`paper` is the paper's pointing")
    add("--params", type=Path, metavar="FILE", help="a parameter file, as for `params_file`")
    add("--depth-topic", metavar="TOPIC", help="a bag's depth, if several fit; or `none`")
    add("--image-up", choices=EDGES, help="the image's edge that is up; default: tf, or posture")
    add_device(parser)


def settings(args: Namespace) -> tuple[Preset, RuntimeSettings]:
    """The preset, with the file's values over it."""
    params, preset = offline_params(args.params), PRESETS[args.preset]
    stages = {each.name: params.over(getattr(preset, each.name)) for each in fields(preset)}
    if args.depth_topic:
        stages["source"] = replace(stages["source"], bag_depth_topic=args.depth_topic)
    if args.image_up:
        stages["camera"] = replace(stages["camera"], image_up=args.image_up)
    from_file = params.over(RuntimeSettings(), "regions")
    return Preset(**stages), from_file if args.device == "auto" else replace(
        from_file, device=args.device
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_batch(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--batch",
        type=Path,
        metavar="REQUESTS.jsonl",
        help="answer each line with one line of JSON; - reads standard input",
    )


def requested_file(name: str, batch: Path | None) -> Path:
    """A request's file: from the working directory, else from the folder of the requests."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    beside = batch.parent / path if batch else path
    return beside if not os.path.exists(path) and os.path.exists(beside) else path  # noqa: PTH110


def print_json(result: Any) -> None:
    print(json.dumps(result), flush=True)


def run_batch(path: Path, model: type[Model], answer: Callable[[Model], Any]) -> int:
    """Answer every request, in order. One that fails gets an error, and makes the status 1."""
    status = 0
    for request in read_lines(path, model):
        try:
            if isinstance(request, InputError):
                raise request
            print_json(answer(request))
        except InputError as error:
            print(f"mmec: {error}", file=sys.stderr)
            print_json({"error": str(error)})
            status = 1
    return status
