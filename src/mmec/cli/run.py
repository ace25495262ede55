"""`mmec run`: the graph, without `ros2 launch`."""

import math
import os
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from contextlib import suppress
from textwrap import fill

from mmec.errors import SettingError
from mmec.graph.description import ARGUMENTS, describe


def configure(parser: ArgumentParser) -> None:
    add_launch_arguments(parser, "a launch argument")
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "launch arguments:\n" + "\n".join(
        fill(f"  {name:<14}{what}".replace("`", ""), 80, subsequent_indent=" " * 16)
        for name, what in ARGUMENTS.items()
    )


def add_launch_arguments(parser: ArgumentParser, summary: str) -> None:
    parser.add_argument("arguments", nargs="*", metavar="NAME:=VALUE", help=summary)


def launch_arguments(words: list[str]) -> dict[str, str]:
    for word in words:
        if ":=" not in word:
            raise SettingError(f"A launch argument is written NAME:=VALUE, not {word!r}.")
    return dict(word.split(":=", 1) for word in words)


def run(args: Namespace) -> int:
    graph = describe(launch_arguments(args.arguments))
    os.environ.update(graph.environment)
    from mmec.nodes.adapters.graph_client import (
        observed,  # ROS reads its environment as it is imported.
    )
    from mmec.nodes.adapters.terminal import converse

    with suppress(KeyboardInterrupt), observed(graph) as observer:
        if "dialog" in graph.nodes:
            converse(observer)
        observer.spin(math.inf)
    return 0
