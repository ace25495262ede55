"""ROS parameter files, checked before any node starts.

A file may be a whole robot's. Whatever in it looks meant for mmec either takes effect or is
refused, and a note names the rest.
"""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

from mmec.errors import SettingError, resembles, unknown_name
from mmec.graph.nodes import NODES, parameters
from mmec.graph.yaml_sections import Entry, Section, read_sections
from mmec.settings import Settings

S = TypeVar("S", bound=Settings)
Values = dict[str, dict[str, Any]]
"""Parameter values by node."""

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_UNIT = re.compile(r"(_(s|sec|secs|seconds|ms|us|m|cm|mm|deg|degrees|rad|hz|percent))+$")
_COMMON = {"frame_id", "camera_info", "target_frame", "rate_hz", "timeout_s", "use_sim_time"}
"""Besides single words, the names that other stacks use too."""


@dataclass(frozen=True)
class Params:
    """What a file sets. `notes` name what it leaves to other nodes."""

    values: Values = field(default_factory=lambda: {node: {} for node in NODES})
    notes: tuple[str, ...] = ()

    def over(self, settings: S, node: str = "") -> S:
        """`settings` with the file's values. `node` chooses among several that declare them."""
        nodes = [node] if node else [each for each in NODES if type(settings) in NODES[each]]
        given = {name: value for each in nodes for name, value in self.values[each].items()}
        return replace(
            settings, **{f.name: given[f.name] for f in fields(settings) if f.name in given}
        )


def read_params(path: Path | None, namespace: str | None = None) -> Params:
    """The values for mmec's nodes in `namespace`. Without one, in that which the file names."""
    if path is None:
        return Params()
    sections = read_sections(path.expanduser())
    try:
        params = _Reader(sections, _named(sections) if namespace is None else namespace).read()
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from None
    return replace(params, notes=tuple(f"{path}: {note}" for note in params.notes))


def offline_params(path: Path | None) -> Params:
    """`--params FILE`: what `params_file` would give the graph's nodes, with the same refusals."""
    params = read_params(path)
    check(params.values)
    for note in params.notes:
        print(f"mmec: {note}", file=sys.stderr)
    return params


def check(values: Values) -> None:
    """Refuse a value that is out of range, or that contradicts another."""
    for node, section in values.items():
        for kind in NODES[node]:
            kind.among(section)


def typed(node: str, name: str, text: str) -> Any:
    """A value by its setting's type. YAML's own guess takes 045 for 37, and 1e-3 for a text."""
    kind: Any = bool if name == "use_sim_time" else type(parameters(node)[name].default)
    try:
        return _BOOLEANS[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = "true or false" if kind is bool else f"of type {kind.__name__}"
        raise SettingError(f"'{name}' must be {wanted}, not {text[:80]!r}.") from None


def meant(name: str, known: Iterable[str]) -> str | None:
    """The parameter that `name` is another spelling of: in case, order, unit or by a slip."""
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name).lower()
    owner, _, plain = plain.rpartition(".")
    if owner and not resembles(owner.rpartition(".")[2], [*NODES, "mmec", "ros__parameters"]):
        return None
    spellings = {plain, plain.removeprefix("laser_")}
    words = [sorted(_UNIT.sub("", each).split("_")) for each in spellings]
    for each in sorted(known, key=lambda each: each not in spellings):
        if sorted(_UNIT.sub("", each).split("_")) in words or resembles(plain, [each]):
            return each
    return None


class _Reader:
    def __init__(self, sections: list[Section], namespace: str) -> None:
        self._sections = sections
        self._namespace = f"/{namespace.strip('/')}".rstrip("/")
        self._set: dict[tuple[str, str], tuple[Section, Entry]] = {}
        self._others: list[str] = []

    def read(self) -> Params:
        seen: dict[str, Section] = {}
        # A node's own section overrides a wildcard's, wherever it stands.
        for section in sorted(self._sections, key=lambda each: not _is_wild(each)):
            nodes = [node for node in NODES if self._selects(section, node)]
            if not nodes:
                self._leave(section)
                continue
            if (first := seen.setdefault(section.pattern, section)) is not section:
                raise _twice(f"the section '{section.pattern}'", first.line, section.line)
            for entry in section.entries:
                self._take(section, entry, nodes)
        self._refuse_overridden(seen.values())
        if self._others and not self._set:
            raise SettingError(f"It sets nothing for any of mmec's nodes: {', '.join(NODES)}.")
        params = Params(notes=("It sets nothing.",) * (not self._set))
        for (node, name), (_, entry) in self._set.items():
            params.values[node][name] = _value(node, entry)
        others = ", ".join(self._others[:20]) + ", …" * (len(self._others) > 20)
        return (
            replace(params, notes=(f"mmec leaves to other nodes {others}.",)) if others else params
        )

    def _selects(self, section: Section, node: str) -> bool:
        """A bare node name stands for that node in any namespace."""
        patterns = section.pattern, section.pattern.replace("/**/", "/")
        names = f"/{node}", f"{self._namespace}/{node}"
        return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)

    def _take(self, section: Section, entry: Entry, nodes: list[str]) -> None:
        takers = [node for node in nodes if entry.name in _known([node])]
        if not takers and not _is_wild(section):
            homes = [node for node in NODES if entry.name in parameters(node)]
            if homes:
                raise _at(entry.line, f"'{entry.name}' belongs under '{homes[0]}'.")
            kind = f"parameter of '{nodes[0]}':"
            raise _at(entry.line, unknown_name(kind, entry.name, _known(nodes)))
        if not takers:
            if name := meant(entry.name, _known(NODES)):
                raise _at(entry.line, f"Unknown parameter '{entry.name}'. Did you mean '{name}'?")
            self._others.append(f"'{entry.name}'")
        for node in takers:
            earlier, first = self._set.get((node, entry.name), (None, entry))
            rivals = earlier and _is_wild(earlier) == _is_wild(section) and first.text != entry.text
            if earlier is section or rivals:
                raise _twice(f"'{entry.name}'", first.line, entry.line)
            self._set[node, entry.name] = section, entry

    def _refuse_overridden(self, sections: Iterable[Section]) -> None:
        """Such as a wildcard that was added to a copy of `config/mmec.yaml`."""
        for entry in (entry for section in sections for entry in section.entries):
            winners = [each for (_, name), (_, each) in self._set.items() if name == entry.name]
            if winners and all(each.text != entry.text for each in winners):
                raise _twice(f"'{entry.name}'", entry.line, winners[-1].line)

    def _leave(self, section: Section) -> None:
        """Leave a section to another node, unless it looks like one of mmec's."""
        namespace, _, name = section.pattern.rpartition("/")
        names = {entry.name for entry in section.entries} - {"use_sim_time"}
        telling = any("_" in each for each in names - _COMMON)
        for node in NODES:
            ours = names and names <= parameters(node).keys()
            if name == node or (_is_wild(section) and ours and telling):
                if ours and not self._is_shared():
                    raise _at(
                        section.line,
                        f"'{section.pattern}' is outside mmec's namespace, "
                        f"'{self._namespace or '/'}'. Write '/**/{node}', or change `namespace`.",
                    )
            elif (ours and telling) or (
                resembles(name.lower().removeprefix("mmec_"), [node])
                and any(meant(each, parameters(node)) for each in names)
            ):
                raise _at(section.line, f"Unknown node '{name}'. Did you mean '{node}'?")
        if "mmec" in (namespace + "/" + name).lower().split("/") and not self._is_shared():
            raise _at(section.line, unknown_name("node", section.pattern, NODES))
        self._others.append(f"'{section.pattern}'")

    def _is_shared(self) -> bool:
        """Whether the file names this robot's namespace, so that others are other robots'."""
        own = f"{self._namespace}/"
        return own != "/" and any(each.pattern.startswith(own) for each in self._sections)


def _named(sections: list[Section]) -> str:
    namespaces = set()
    for section in sections:
        namespace, _, name = section.pattern.rpartition("/")
        names = {entry.name for entry in section.entries}
        nodes = NODES if _is_wild(section) else NODES.keys() & {name}
        if namespace and "*" not in namespace and names and names <= _known(nodes):
            namespaces.add(namespace)
    if len(namespaces) > 1:
        raise SettingError(f"It is for several robots: {', '.join(sorted(namespaces))}. Keep one.")
    return "".join(namespaces)


def _known(nodes: Iterable[str]) -> set[str]:
    return {"use_sim_time"}.union(*map(parameters, nodes))


def _is_wild(section: Section) -> bool:
    return section.pattern.endswith("*")


def _value(node: str, entry: Entry) -> Any:
    if entry.text is None:
        raise _at(entry.line, f"'{entry.name}' takes one value, not a list.")
    try:
        return typed(node, entry.name, entry.text)
    except SettingError as error:
        raise _at(entry.line, error) from None


def _at(line: int, problem: object) -> SettingError:
    return SettingError(f"line {line}: {problem}")


def _twice(what: str, first: int, second: int) -> SettingError:
    first, second = sorted((first, second))
    return _at(second, f"{what} also stands in line {first}, and only one would count. Keep one.")
