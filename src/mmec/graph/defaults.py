"""`config/mmec.yaml` and `docs/parameters.md`, written from the settings classes.

Run `make defaults` after changing a setting.
"""

import json
from dataclasses import Field
from pathlib import Path
from textwrap import wrap
from typing import Any

from mmec.graph.description import ARGUMENTS
from mmec.graph.nodes import NODES, parameters

_INTRODUCTION = """\
# Launch arguments and parameters

<!-- Written by `make defaults`. Change the settings classes, not this page. -->

`ros2 launch mmec laser_robot.launch.py NAME:=VALUE` and `mmec run NAME:=VALUE` take the same
arguments. Both check every name and value before a node starts.

| Argument | Meaning |
|---|---|
"""
_PRECEDENCE = """
A launch argument overrides `params_file`, which overrides `config/mmec.yaml`. Those marked
*live* can be changed with `ros2 param set`; the rest are read once. A file needs only what differs:

```yaml
dialog:
  ros__parameters:
    timeout_s: 30
```
"""


def config() -> str:
    lines = ["# Every parameter, at its default. Pass a changed copy as params_file:=FILE."]
    for node in NODES:
        lines += ["", f"/**/{node}:", "  ros__parameters:"]
        for name, spec in parameters(node).items():
            remark = f"{spec.metadata['description']} {_allowed(spec)}".replace("`", "")
            lines += [f"    # {line}" for line in wrap(remark, 94)]
            lines.append(f"    {name}: {json.dumps(spec.default)}")
    return "\n".join(lines) + "\n"


def page() -> str:
    text = _INTRODUCTION + "".join(f"| `{name}` | {what} |\n" for name, what in ARGUMENTS.items())
    text += _PRECEDENCE
    for node in NODES:
        text += f"\n## {node}\n\n| Parameter | Default | Allowed | Meaning |\n|---|---|---|---|\n"
        for name, spec in parameters(node).items():
            cells = f"`{name}`", f"`{json.dumps(spec.default)}`", _allowed(spec).strip("()")
            live = " *Live.*" * spec.metadata["live"]
            text += f"| {' | '.join(cells)} | {spec.metadata['description']}{live} |\n"
    return text


def _allowed(spec: Field[Any]) -> str:
    if within := spec.metadata["within"]:
        return f"({within[0]:g} to {within[1]:g})"
    return f"({', '.join(choices)})" if (choices := spec.metadata["choices"]) else ""


if __name__ == "__main__":
    Path("config/mmec.yaml").write_text(config(), encoding="utf-8")
    Path("docs/parameters.md").write_text(page(), encoding="utf-8")
