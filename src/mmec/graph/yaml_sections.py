"""A ROS parameter file as it is written: its sections in order, with repeats and line numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import yaml

from mmec.errors import SettingError

_MAX_BYTES = 1 << 20
_MAX_KEYS = 20_000  # Aliases let a small file stand for any number.
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


@dataclass(frozen=True)
class Entry:
    """Nested names are joined with dots, as in ROS. `text` is None for a list."""

    name: str
    text: str | None
    line: int


@dataclass(frozen=True)
class Section:
    """`pattern` is a node's full name, perhaps with wildcards."""

    pattern: str
    entries: list[Entry]
    line: int


def read_sections(path: Path) -> list[Section]:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise SettingError(f"{path} is over 1 MiB, which is too large for a parameter file.")
        root = yaml.compose(data, yaml.SafeLoader)
        return list(_Walk(path).sections(root, "", 1)) if root else []
    except OSError as error:
        raise SettingError(f"Cannot read {path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        raise SettingError(f"{path} is not valid YAML: {error}") from error
    except RecursionError:
        raise SettingError(f"{path} is nested too deeply for a parameter file.") from None


class _Walk:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._keys = count()

    def sections(self, tree: yaml.Node, prefix: str, line: int) -> Iterator[Section]:
        for key, branch, key_line in self._items(tree, prefix.lstrip("/"), line):
            if key == "ros__parameters" and prefix:
                yield Section(prefix, list(self._entries(branch, "", key_line)), line)
            else:
                yield from self.sections(branch, f"{prefix}/{key.strip('/')}", key_line)

    def _entries(self, tree: yaml.Node, prefix: str, line: int) -> Iterator[Entry]:
        for key, branch, key_line in self._items(tree, "ros__parameters", line):
            if isinstance(branch, yaml.MappingNode):
                yield from self._entries(branch, f"{prefix}{key}.", key_line)
            elif isinstance(branch, yaml.SequenceNode):
                yield Entry(prefix + key, None, key_line)
            else:
                yield Entry(prefix + key, "" if branch.tag == _NULL else branch.value, key_line)

    def _items(self, tree: yaml.Node, name: str, line: int) -> list[tuple[str, yaml.Node, int]]:
        if tree.tag == _NULL:
            return []
        if not isinstance(tree, yaml.MappingNode):
            raise SettingError(
                f"{self._path}, line {line}: {repr(name) if name else 'this'} is out of place. "
                "Write NODE:, then ros__parameters:, then NAME: VALUE, each indented further."
            )
        items = []
        merged: dict[str, tuple[str, yaml.Node, int]] = {}
        for key, branch in tree.value:
            if next(self._keys) > _MAX_KEYS:
                raise SettingError(f"{self._path} has more than {_MAX_KEYS:,} keys.")
            if key.tag == _MERGE:
                many = isinstance(branch, yaml.SequenceNode)
                for each in reversed(branch.value) if many else [branch]:
                    merged |= {item[0]: item for item in self._items(each, name, line)}
            elif isinstance(key, yaml.ScalarNode):
                items.append((key.value, branch, key.start_mark.line + 1))
            else:
                raise SettingError(f"{self._path}, line {key.start_mark.line + 1}: not a name.")
        own = {item[0] for item in items}
        return [item for key, item in merged.items() if key not in own] + items
