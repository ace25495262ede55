"""The errors that mmec reports to its user, without a traceback."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches

EXIT_REFUSED = 78
"""The exit status of a node that reported an `MmecError`: starting it again would not help."""
INTERRUPTED = "The search was interrupted."
"""A service's error that its own caller brought about, and that is no fault."""


class MmecError(Exception):
    """A failure that the user can act on. The message names the cause."""


class InputError(MmecError):
    """A file, message or request that cannot be used."""


class SettingError(MmecError):
    """A parameter or launch argument that is unknown or out of range."""


class ModelError(MmecError):
    """A model that cannot be downloaded, compiled or run."""


def missing_library(error: ImportError) -> MmecError:
    """A plain `colcon build` installs mmec without the libraries that its nodes need."""
    return MmecError(
        f"{sys.executable} cannot import what mmec needs: {error}. Run `make install` in mmec's "
        "folder. With ROS sourced, then source the install/setup.bash there."
    )


def resembles(name: str, known: Iterable[str]) -> bool:
    """Whether `name` is one of `known`, or a slip of the keyboard away from one.

    "haed" resembles "head", but Nav2's "use_namespace" must not resemble "namespace".
    """
    return any(
        get_close_matches(name, [each], cutoff=0.75 if abs(len(each) - len(name)) < 2 else 0.85)
        for each in known
    )


def unknown_name(kind: str, name: str, known: Iterable[str]) -> SettingError:
    """Build the error for a misspelt name, with the nearest valid one."""
    names = sorted(known)
    nearest = get_close_matches(name, names, n=1)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Valid names: {', '.join(names)}."
    return SettingError(f"Unknown {kind} '{name}'. {hint}")
