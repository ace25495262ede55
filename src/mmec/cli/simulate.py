"""`mmec simulate`: write bags of people pointing, and their cases."""

import json
import sys
from argparse import ArgumentParser, Namespace
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path

from tqdm import trange

from mmec.cli.options import add_json
from mmec.errors import InputError, MmecError, SettingError
from mmec.simulation.settings import AIMS, MOTIONS, RecordingSettings


def configure(parser: ArgumentParser) -> None:
    defaults = RecordingSettings()
    parser.add_argument("out", type=Path, metavar="OUT", help="a new or empty folder")
    parser.add_argument("--count", type=int, default=10, help="bags to write (default: 10)")
    parser.add_argument("--seed", type=int, default=0, help="fixes the cases (default: 0)")
    parser.add_argument(
        "--objects", type=Path, metavar="FOLDER", help="meshes to use in place of mmec's own shapes"
    )
    parser.add_argument(
        "--fps", type=int, default=defaults.fps, help="frames a second (default: %(default)s)"
    )
    parser.add_argument(
        "--depth-every",
        type=int,
        default=defaults.depth_every,
        metavar="N",
        help="record depth with every Nth frame (default: %(default)s)",
    )
    parser.add_argument(
        "--motion",
        choices=MOTIONS,
        default="still",
        help="what happens before the yes (default: %(default)s)",
    )
    parser.add_argument(
        "--aim", choices=AIMS, default="object", help="what is pointed at (default: %(default)s)"
    )
    parser.add_argument(
        "--varied", action="store_true", help="lived-in rooms, looser gestures and flawed depth"
    )
    parser.add_argument("--no-depth", action="store_true", help="record colour alone")
    parser.add_argument("--tf", action="store_true", help="record the camera's pose on /tf")
    parser.add_argument(
        "--robot-choice", action="store_true", help="record a wrong object on /robot_choice"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--demo", action="store_true", help="write the fixed demo bag instead")
    instead.add_argument(
        "--stills", action="store_true", help="write pictures with COCO boxes instead of bags"
    )
    add_json(parser)


def run(args: Namespace) -> int:
    settings = RecordingSettings(
        fps=args.fps, depth_every=args.depth_every, depth=not args.no_depth, tf=args.tf
    )
    if args.count < 1 or args.seed < 0:
        raise SettingError("--count must be at least 1, and --seed at least 0.")
    of_bags = (
        (args.motion, args.aim) != ("still", "object")
        or args.no_depth
        or args.tf
        or args.robot_choice
    )
    if of_bags and (args.demo or args.stills):
        raise SettingError(
            "--motion, --aim, --no-depth, --tf and --robot-choice are not for --demo or --stills."
        )
    if args.varied and args.demo:
        raise SettingError("--varied does not go with --demo.")
    _check_installed()
    try:
        if args.out.exists() and any(args.out.iterdir()):
            raise InputError(f"{args.out} is not empty. Give a new folder.")
        labels = _write(args, settings)
    except OSError as error:
        raise InputError(f"Cannot write to {args.out}: {error}") from error
    print(json.dumps({"labels": str(labels)}) if args.json else f"The ground truth is in {labels}")
    return 0


def _check_installed() -> None:
    if not all(find_spec(module) for module in ("anny", "OpenGL", "scipy", "trimesh")):
        raise MmecError("The simulator is an extra. In mmec's folder, run: pip install '.[sim]'")
    if not find_library("OSMesa"):
        raise MmecError("The simulator draws with OSMesa. Run: sudo apt install libosmesa6")


def _write(args: Namespace, settings: RecordingSettings) -> Path:
    from mmec.simulation.demo import record_demo
    from mmec.simulation.recorder import record_random, write_cases
    from mmec.simulation.stills import random_still, write_stills
    from mmec.simulation.things import MeshFolder, OwnShapes

    catalog = MeshFolder(args.objects) if args.objects else OwnShapes()
    args.out.mkdir(parents=True, exist_ok=True)
    print("Loading the body model; the first time takes a minute or two.", file=sys.stderr)
    if args.demo:
        return write_cases(args.out, [record_demo(args.out)])
    numbers = trange(args.count, unit="scene", disable=None)
    if args.stills:
        return write_stills(
            args.out, (random_still((args.seed, n), catalog, varied=args.varied) for n in numbers)
        )
    plot = {name: getattr(args, name) for name in ("motion", "aim", "robot_choice", "varied")}
    cases = (record_random(args.out, args.seed, n, catalog, settings, **plot) for n in numbers)
    return write_cases(args.out, cases)
