"""Settings that validate themselves. ROS parameters, `config/` and the docs come from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeVar

from mmec.errors import SettingError

T = TypeVar("T", bool, int, float, str)


def setting(
    default: T,
    description: str,
    *,
    within: tuple[float, float] | None = None,
    choices: tuple[str, ...] | None = None,
    live: bool = False,
) -> T:
    """Declare one field of a `Settings` class. `within` includes both ends.

    A `live` field may change while its node runs, so it must be read at each use.
    """
    metadata = {"description": description, "within": within, "choices": choices, "live": live}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """Base of all settings: checks each field's type, range and choices."""

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """From those of a node's parameters that are this class's."""
        return cls(**{spec.name: values[spec.name] for spec in fields(cls) if spec.name in values})

    def __post_init__(self) -> None:
        for spec in fields(self):
            value: Any = getattr(self, spec.name)
            kind = type(spec.default)
            if kind is float and type(value) is int:
                value = float(value)
                object.__setattr__(self, spec.name, value)
            if type(value) is not kind:
                raise SettingError(f"'{spec.name}' must be of type {kind.__name__}, not {value!r}.")
            within, choices = spec.metadata["within"], spec.metadata["choices"]
            if within and not within[0] <= value <= within[1]:
                raise SettingError(
                    f"'{spec.name}' must be from {within[0]:g} to {within[1]:g}, not {value!r}."
                )
            if choices and value not in choices:
                raise SettingError(
                    f"'{spec.name}' must be one of {', '.join(choices)}, not {value!r}."
                )
