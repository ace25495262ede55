"""ROS parameter files, checked before any node starts."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from mmec.errors import SettingError, unknown_name
from mmec.graph.nodes import NODES, parameters

Values = dict[str, dict[str, Any]]
"""Parameter values by node."""


def read_params(path: Path, namespace: str) -> Values:
    """The values for mmec's nodes. Sections for other nodes are left alone."""
    try:
        document = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise SettingError(f"Cannot read {path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        raise SettingError(f"{path} is not valid YAML: {error}") from error
    values: Values = {node: {} for node in NODES}
    sections = list(_sections(document or {}, "", path))
    # A node's own section overrides a wildcard's, wherever it stands.
    for pattern, section in sorted(sections, key=lambda each: not each[0].endswith("*")):
        for node in NODES:
            if not _selects(pattern, namespace, node):
                continue
            known = [*parameters(node), "use_sim_time"]
            for name, value in section.items():
                if name in known:
                    values[node][name] = value
                elif not pattern.endswith("*"):
                    raise unknown_name(f"parameter of '{node}' in {path}:", name, known)
    if sections and not any(values.values()):
        raise SettingError(f"{path} sets nothing for any of mmec's nodes: {', '.join(NODES)}.")
    return values


def _sections(tree: Any, prefix: str, path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(tree, dict):
        raise SettingError(f"{path}: '{prefix or tree}' must stand under NODE: ros__parameters:.")
    for key, branch in tree.items():
        if key == "ros__parameters" and isinstance(branch or {}, dict):
            yield prefix, branch or {}
        else:
            yield from _sections(branch, f"{prefix}/{str(key).strip('/')}", path)


def _selects(pattern: str, namespace: str, node: str) -> bool:
    """A bare node name stands for that node in any namespace."""
    names = (f"/{node}", f"/{namespace.strip('/')}/{node}")
    return any(fnmatchcase(name, pattern) for name in names)
