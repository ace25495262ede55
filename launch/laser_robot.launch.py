"""Start mmec's graph. `mmec run` starts the same one, from the same description."""

import shlex
import sys

from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from mmec.errors import EXIT_REFUSED, resembles
from mmec.graph.description import ARGUMENTS, describe
from mmec.graph.environment import share_folder
from mmec.graph.processes import RESPAWN_DELAY_S


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description.replace("`", ""))
        for name, description in ARGUMENTS.items()
    ]
    # The group keeps these arguments from leaking into a launch file that includes this one.
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=_nodes)])])


def _nodes(context):
    given = context.launch_configurations
    # An including file's own arguments are visible here, so only near misses count as misspelt.
    ours = [name for name in given if resembles(name, ARGUMENTS)]
    graph = describe({name: given[name] for name in ours})
    # colcon writes the right Python into each program; pip cannot.
    interpreter = (
        [shlex.quote(sys.executable)] if share_folder().is_relative_to(sys.prefix) else None
    )
    return [
        Node(
            package="mmec",
            executable=node,
            exec_name=node,
            namespace=graph.namespace.lstrip("/") or None,
            parameters=[{name: _exact(value) for name, value in parameters.items()}],
            additional_env=graph.environment,
            prefix=interpreter,
            output="screen",
            respawn=True,
            respawn_delay=RESPAWN_DELAY_S,
            on_exit=_stop_if_refused,
        )
        for node, parameters in graph.nodes.items()
    ]


def _exact(value):
    return ParameterValue(value, value_type=type(value))


def _stop_if_refused(event, context):
    if event.returncode == EXIT_REFUSED and not context.is_shutdown:
        return Shutdown(reason=f"{event.process_name} cannot run")
    return None
