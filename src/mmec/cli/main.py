"""The `mmec` command.

Each subcommand is a module with `configure(parser)` and `run(args) -> exit status`. Only the
chosen one is imported, which keeps `mmec --help` quick.
"""

import argparse
import signal
import sys
from importlib import import_module

from mmec.errors import MmecError, missing_library

COMMANDS = {
    "demo": "run the whole graph on the bundled bag, with the simulated head",
    "run": "start the graph, without ros2 launch",
    "correct": "resolve one correction on a photo, video or bag",
    "replay": "play a photo, video or bag through the dialog, without ROS",
    "understand": "say what an utterance means, from text alone",
    "ground": "find the object that an expression refers to",
    "objects": "add, list, forget, export and import learned objects",
    "label": "label recordings, and mend their labels, in the browser",
    "eval": "measure accuracy on labelled photos, videos and bags",
    "simulate": "write bags of people pointing, with exact ground truth",
    "train": "train the correction model, the state machine or the ranker",
    "calibrate": "calibrate a laser head to a fixed camera",
    "doctor": "check the camera, models, ROS, serial ports and microphone",
    "bench": "time mmec on this machine",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parser = argparse.ArgumentParser(
        prog="mmec", description='Correct a robot by saying "no, this one" and pointing.'
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary)
            if argv[:1] == [name]:
                module = import_module(f"mmec.cli.{name}")
                module.configure(command)
                command.set_defaults(run=module.run)
        args = parser.parse_args(argv)
        return int(args.run(args))
    except MmecError as error:
        print(f"mmec: {error}", file=sys.stderr)
        return 1
    except ImportError as error:
        print(f"mmec: {missing_library(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
