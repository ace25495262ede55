"""Start mmec's graph. `mmec run` starts the same one, from the same description.

This file runs in the system's Python: what it imports may need only NumPy and PyYAML.
"""

import inspect
import shlex
import signal
import sys

from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    TimerAction,
)
from launch.event_handlers import OnProcessStart
from launch.events import matches_action
from launch.events.process import SignalProcess
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from mmec.errors import EXIT_REFUSED, MmecError
from mmec.graph.description import ARGUMENTS, describe
from mmec.graph.environment import share_folder
from mmec.graph.inclusion import own_arguments
from mmec.graph.processes import RESPAWN_DELAY_S


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description.replace("`", ""))
        for name, description in ARGUMENTS.items()
    ]
    # The group keeps these arguments from leaking into a launch file that includes this one.
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=_launch)])])


def _launch(context):
    includes, descriptions = _enclosing(IncludeLaunchDescription), _enclosing(LaunchDescription)
    alone = len(includes) <= 1 and all(len(each.entities) == 1 for each in descriptions)
    passed = ARGUMENTS
    if includes:
        names = (normalize_to_list_of_substitutions(n) for n, _ in includes[0].launch_arguments)
        passed = [perform_substitutions(context, name) for name in names]
    try:
        arguments, notes = own_arguments(context.launch_configurations, passed)
        graph = describe(arguments, context.environment)
    except MmecError as error:
        _refuse(error, alone)
        return None
    for note in (*notes, *graph.notes):
        get_logger("mmec").warning(note)
    nodes = _Nodes(graph, context, alone)
    return [nodes.start(name) for name in graph.nodes]


def _enclosing(kind):
    """The entities that launch is inside of, innermost first.

    Its context does not tell what an include passed from what the including file had already.
    """
    values = (value for each in inspect.stack(0) for value in each.frame.f_locals.values())
    return list(dict.fromkeys(value for value in values if isinstance(value, kind)))


def _refuse(error, alone):
    """Fail the launch only if it is all mmec's: a robot's drivers must go on."""
    if alone:
        raise error
    get_logger("mmec").error(f"{error} The rest of the launch goes on without mmec.")


class _Nodes:
    """Starts again each node that dies, until one cannot run. Launch's `respawn` never gives up."""

    def __init__(self, graph, context, alone):
        self._graph, self._alone = graph, alone
        self._scope = dict(context.launch_configurations)
        self._environment = {**context.environment, **graph.environment}
        self._running = set()
        self._refused = False

    def start(self, name):
        # colcon writes the right Python into each program; pip cannot.
        by_pip = share_folder().is_relative_to(sys.prefix)
        values = self._graph.nodes[name]
        node = Node(
            package="mmec",
            executable=name,
            exec_name=name,
            namespace=self._graph.namespace,
            parameters=[{k: ParameterValue(v, value_type=type(v)) for k, v in values.items()}],
            env=self._environment,
            prefix=[shlex.quote(sys.executable)] if by_pip else None,
            output="screen",
            on_exit=lambda event, context: self._on_exit(name, event, context),
        )
        started = OnProcessStart(target_action=node, on_start=self._on_start)
        # By the time of a restart, launch has left the including file's remaps and parameters.
        enter = OpaqueFunction(function=lambda c: c.launch_configurations.update(self._scope))
        return GroupAction([enter, RegisterEventHandler(started), node])

    def _on_start(self, event, context):
        self._running.add(event.action)
        return [_terminate(event.action)] if self._refused else None

    def _on_exit(self, name, event, context):
        self._running.discard(event.action)
        if self._refused or context.is_shutdown:
            return None
        if event.returncode == EXIT_REFUSED:
            self._refused = True
            _refuse(MmecError(f"The {name} node stopped, for the reason above."), self._alone)
            return [_terminate(node) for node in self._running]
        again = OpaqueFunction(function=lambda _: None if self._refused else [self.start(name)])
        return [TimerAction(period=RESPAWN_DELAY_S, actions=[again])]


def _terminate(node):
    event = SignalProcess(signal_number=signal.SIGTERM, process_matcher=matches_action(node))
    return EmitEvent(event=event)
