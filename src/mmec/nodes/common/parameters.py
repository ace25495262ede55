"""Settings classes as ROS parameters."""

from dataclasses import Field, fields, replace
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from mmec.errors import SettingError
from mmec.graph.params_file import meant
from mmec.settings import Settings

S = TypeVar("S", bound=Settings)


def declare(node: Node, kind: type[S]) -> S:
    """Declare the fields of a settings class. The result follows changes to its live fields."""
    for spec in fields(kind):
        if not node.has_parameter(spec.name):
            try:
                node.declare_parameter(spec.name, spec.default, _descriptor(spec))
            except ParameterException as error:
                raise SettingError(str(error)) from error
    settings = kind(**{spec.name: node.get_parameter(spec.name).value for spec in fields(kind)})

    def changed(parameters: list[Parameter]) -> S:
        return replace(
            settings, **{p.name: p.value for p in parameters if p.name in vars(settings)}
        )

    def check(parameters: list[Parameter]) -> SetParametersResult:
        try:
            changed(parameters)
        except SettingError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(check)
    node.add_post_set_parameters_callback(lambda new: vars(settings).update(vars(changed(new))))
    return settings


def refuse_misspelt(node: Node, known: list[str]) -> None:
    """A robot may give all its nodes parameters, so only a near miss counts as misspelt."""
    for name in node._parameter_overrides.keys() - known:
        if right := meant(name, known):
            raise SettingError(f"Unknown parameter '{name}'. Did you mean '{right}'?")


def _descriptor(spec: Field[Any]) -> ParameterDescriptor:
    # Dynamic typing lets `1` stand for 1.0; the settings class checks the type.
    descriptor = ParameterDescriptor(
        description=spec.metadata["description"],
        additional_constraints=", ".join(spec.metadata["choices"] or ()),
        read_only=not spec.metadata["live"],
        dynamic_typing=True,
    )
    if within := spec.metadata["within"]:
        low, high = map(type(spec.default), within)
        if isinstance(spec.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor
