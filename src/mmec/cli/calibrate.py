"""`mmec calibrate`: sweep the dot before a fixed camera, and save where each pose puts it."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from std_srvs.srv import Trigger

from mmec.cli import options
from mmec.cli.run import add_launch_arguments, launch_arguments
from mmec.errors import MmecError, SettingError
from mmec.graph.description import Graph, describe
from mmec.msg import DialogState, LaserState
from mmec.nodes.adapters.graph_client import GraphClient, observed, private_graph
from mmec.nodes.common.base import LATCHED

_LOAD_S = 1800.0  # The first start downloads and compiles the models.
_CONNECT_S = 25.0  # A JJRobots board takes up to 20 s to boot.
_SWEEP_S = 180.0


def configure(parser: ArgumentParser) -> None:
    add_launch_arguments(
        parser, "as for `mmec run`: source:=/dev/video0 head:=maestro port:=/dev/ttyACM0"
    )
    options.add_json(parser)


def run(args: Namespace) -> int:
    graph = _graph(launch_arguments(args.arguments))
    print("Calibrating. Stay out of the camera's view, and away from the beam.", file=sys.stderr)
    with observed(graph) as observer:
        if "camera" in graph.nodes:  # A recording plays only once a dialog listens.
            state = DialogState(state=DialogState.LISTENING)
            observer.create_publisher(DialogState, "dialog/state", LATCHED).publish(state)
        report = _sweep(observer)
    if args.json:
        options.print_json({"report": report})
    else:
        print(report)
    return 0


def _graph(arguments: dict[str, str]) -> Graph:
    """Only the nodes that the beam needs. They join the robot's graph only if they must."""
    if arguments.setdefault("camera", "fixed") != "fixed":
        raise SettingError("A camera on the head needs no calibration.")
    graph = describe(arguments)
    head = graph.nodes["laser"]["head"]
    if head == "none" or graph.nodes.get("camera", {"source": ""}).get("source", "demo") == "demo":
        raise SettingError(
            "Name the camera and the head, as in "
            "`mmec calibrate source:=/dev/video0 head:=maestro port:=/dev/ttyACM0`."
        )
    if "camera" in graph.nodes and head != "joints":
        graph = private_graph(arguments)
    needed = graph.nodes.keys() & {"camera", "pointing", "laser"}
    return replace(graph, nodes={node: graph.nodes[node] for node in needed})


def _sweep(observer: GraphClient) -> str:
    observer.record(LaserState, "laser/state", LATCHED)
    client = observer.create_client(Trigger, "laser/calibrate")

    def laser() -> LaserState:
        return [LaserState(), *observer.messages("laser/state")][-1]

    if not observer.spin(_CONNECT_S, lambda: laser().ready and client.service_is_ready()):
        raise MmecError(laser().fault or "The laser node did not start.")
    if not observer.spin(_LOAD_S, lambda: observer.count_publishers("pointing")):
        raise MmecError("The people detector did not start.")
    if not observer.spin(_CONNECT_S, lambda: laser().still):
        raise MmecError("The camera gives no picture.")
    reply = client.call_async(Trigger.Request())
    if not observer.spin(_SWEEP_S, reply.done):
        raise MmecError("The laser node did not answer.")
    if not reply.result().success:
        raise MmecError(f"Not calibrated: {reply.result().message}.")
    return str(reply.result().message)
