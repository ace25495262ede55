"""Which of a robot's launch arguments are meant for mmec. An included file sees them all."""

from collections.abc import Collection, Mapping
from typing import Any

from mmec.errors import SettingError
from mmec.graph.description import ARGUMENTS

_LAUNCHS_OWN = {
    "launch-prefix",
    "launch-prefix-filter",
    "emulate_tty",
    "sigterm_timeout",
    "sigkill_timeout",
}
_ROBOT_WIDE = ("namespace", "use_sim_time")


def own_arguments(
    visible: Mapping[str, Any], passed: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """mmec's arguments, and notes for the user.

    `visible` is launch's configurations, and `passed` the names that the include itself gave. A
    robot's own `port` or `params_file` is for something else, so little is taken without that.
    """
    names = {*passed, *_ROBOT_WIDE} - _LAUNCHS_OWN
    arguments = {name: str(visible[name]) for name in names if name in visible}
    others = [name for name in ARGUMENTS if visible.get(name) and name not in names]
    if "source" in others and not arguments.get("params_file"):  # The demo would play instead.
        raise SettingError("The including launch file has 'source', but does not pass it to mmec.")
    for_all = (each for each in visible.get("global_params", ()) if isinstance(each, tuple))
    set_for_all: dict[str, Any] = dict(for_all)
    if "use_sim_time" in set_for_all and not arguments.get("use_sim_time"):
        arguments["use_sim_time"] = str(set_for_all["use_sim_time"])
    if pushed := visible.get("ros_namespace", "").strip("/"):
        own = arguments.get("namespace", "") if "namespace" in passed else ""
        if not own.startswith("/"):
            own = pushed if f"/{own}/" in f"/{pushed}/" else f"{pushed}/{own}"
        arguments["namespace"] = own
    note = f"mmec leaves {', '.join(others)} to the including launch file, which did not pass them."
    return arguments, [note] if others else []
