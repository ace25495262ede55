"""From launch arguments to the processes to start, with their parameters and environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from mmec.errors import SettingError, unknown_name
from mmec.graph import environment
from mmec.graph.nodes import NODES, parameters
from mmec.graph.params_file import Values, check, read_params, typed
from mmec.media.settings import InputSettings, SourceSettings

ARGUMENTS = {
    "source": "`demo` (the default); a camera device; a photo, video or bag; or `topic`, for a "
    "camera that already runs",
    "image": "with `source:=topic`, the image topic, raw or compressed (`camera/image_raw`)",
    "camera_info": "with `source:=topic`, the camera info topic (beside `image`)",
    "depth": "with `source:=topic`, the depth topic, or `none` (found from `image`)",
    "image_up": "the edge of the image that is up: `top`, `left`, `bottom` or `right` (`auto`)",
    "camera": "`head` if the camera rides on the head (the default), or `fixed`",
    "head": "`sim`, `none`, `maestro`, `jjrobots` or `joints` (`sim` with the demo, else `none`)",
    "port": "the head's serial port",
    "beam_port": "the serial port of a separate beam switch",
    "device": "`auto` (the default), `cpu`, `cuda`, or `torch` (float32 on the CPU)",
    "store": "the file of learned objects, or `temporary` (`MMEC_STORE`, else `temporary` with the "
    "demo, a recording or `use_sim_time`, else the user's own)",
    "learn": "`false`: corrections teach nothing (`true`)",
    "target_frame": "the tf frame of all 3D results (the camera's optical frame)",
    "voice": "`true` to listen to a microphone or a sound track, and to speak (`false`)",
    "microphone": "with `voice:=true`, an ALSA device or a sound file (the sound track of a video "
    "`source`, else `default`)",
    "console": "`true` to serve the console at 127.0.0.1:8780 (`false`)",
    "record": "a folder for a bag of each correction, and their `cases.jsonl` (none is recorded)",
    "nodes": "the nodes to start here, with commas between, if the rest run elsewhere (all)",
    "network": "`loopback` keeps ROS traffic on this machine, `lan` does not (`lan` with "
    "`source:=topic`, `head:=joints` or `nodes`, else `loopback`)",
    "namespace": "the namespace of all nodes and topics",
    "params_file": "a ROS parameter file, which overrides `config/mmec.yaml`",
    "use_sim_time": "`true` to follow `/clock`",
}
"""An argument that is left out or empty takes its value from the parameter files."""


@dataclass(frozen=True)
class Graph:
    """`nodes` has the parameters of each process to start, and `environment` what to add.

    `notes` are for the user to read.
    """

    nodes: Values
    namespace: str
    environment: dict[str, str]
    notes: tuple[str, ...] = ()


def describe(arguments: Mapping[str, str], current: Mapping[str, str] = os.environ) -> Graph:
    """Check everything that can be checked before a node starts."""
    for name in arguments.keys() - ARGUMENTS.keys():
        if any(name in parameters(node) for node in NODES):
            raise SettingError(f"'{name}' is no launch argument. Set it in a `params_file`.")
        raise unknown_name("launch argument", name, ARGUMENTS)
    given = {name: value for name, value in arguments.items() if value}
    namespace = given.pop("namespace", "").strip("/")
    if namespace and not re.fullmatch(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", namespace, re.ASCII):
        raise SettingError(
            f"'namespace' may hold only letters, digits, _ and /, not {namespace!r}."
        )
    values, notes = _chosen(given, namespace)
    _wire_extras(values)
    outside = _wire(values)
    recorded = not values["laser"]["live_camera"] or values["reference"].get("use_sim_time")
    if recorded and not current.get("MMEC_STORE"):
        values["reference"].setdefault("store", "temporary")
    check(values)
    if "nodes" in given:
        chosen, outside = given["nodes"].replace(",", " ").split(), True
        for name in set(chosen) - values.keys():
            raise unknown_name("node", name, values)
        values = {node: values[node] for node in chosen}
    network = given.get("network", "lan" if outside else "loopback").lower()
    if network not in ("loopback", "lan"):
        raise SettingError(f"'network' must be one of loopback, lan, not {network!r}.")
    if network == "loopback" and (own := environment.own_set_up(current)):
        notes += (f"{own} is set, so it decides whether ROS traffic stays on this machine.",)
    return Graph(values, f"/{namespace}", environment.additions(current, network), notes)


def _chosen(given: Mapping[str, str], namespace: str) -> tuple[Values, tuple[str, ...]]:
    """What the user set, in the shipped file, their own and the arguments; and the files' notes."""
    shipped = read_params(environment.share_folder() / "config" / "mmec.yaml", namespace)
    own = read_params(Path(given["params_file"]) if "params_file" in given else None, namespace)
    values: Values = {}
    for node, section in own.values.items():
        # A copy of the shipped file lists every default. Only what was changed counts as chosen.
        values[node] = _changed(node, shipped.values[node] | section)
        if node == "laser" and "head" in section:  # `none` is a choice with the demo.
            values[node]["head"] = section["head"]
        for name in given.keys() & {*parameters(node), "use_sim_time"}:
            values[node][name] = typed(node, name, given[name])
    return values, own.notes


def _changed(node: str, section: dict[str, Any]) -> dict[str, Any]:
    specs = parameters(node)
    return {k: v for k, v in section.items() if k not in specs or v != specs[k].default}


def _follow(values: Values, node: str, name: str, value: object, cause: str) -> None:
    """Set a parameter that follows from another. One that was set otherwise is refused."""
    if _changed(node, values[node]).get(name, value) != value:
        raise SettingError(f"'{name}' of the {node} node follows from {cause}. Set that instead.")
    values[node][name] = value


def _wire_extras(values: Values) -> None:
    """Leave out the voice, the console and the recorder unless they are asked for."""
    source = SourceSettings.among(values["camera"])
    if not values["voice"].get("voice"):
        del values["voice"]
    elif source.source != "topic" and source.path.is_file():
        values["voice"].setdefault("video", str(source.path))
    _follow(values, "dialog", "voice", "voice" in values, "`voice:=`")
    if not values["console"].get("console"):
        del values["console"]
    if not values["recorder"].get("record"):
        del values["recorder"]


def _wire(values: Values) -> bool:
    """Fill in what follows from the source and the head. True if others' nodes are needed."""
    camera, laser, pointing = values["camera"], values["laser"], values["pointing"]
    source = SourceSettings.among(camera)
    head: Any = laser.setdefault("head", "sim" if source.source == "demo" else "none")
    _follow(values, "pointing", "head", head, "the laser's 'head'")
    _follow(
        values, "laser", "live_camera", source.is_device or source.source == "topic", "'source'"
    )
    if target := values["dialog"].get("target_frame") or values["regions"].get("target_frame"):
        for node in "dialog", "regions":
            _follow(values, node, "target_frame", target, "the dialog's 'target_frame'")
    inputs = {spec.name for spec in fields(InputSettings)}
    for node, section in values.items():
        for name in inputs & pointing.keys() if InputSettings in NODES[node] else ():
            section.setdefault(name, pointing[name])
    if source.source == "topic":
        del values["camera"]
        if head == "sim":  # There is no camera node to turn the view.
            laser["camera"] = "fixed"
        return True
    if not source.is_device and not source.path.exists():
        raise SettingError(
            f"'source' must be demo, topic, a camera device or a file, and {source.path} is none."
        )
    for name in {"image", "camera_info", "depth"} & pointing.keys():
        raise SettingError(f"'{name}' names another node's topic, so it needs source:=topic.")
    _follow(values, "camera", "simulated_view", head == "sim", "the laser's 'head'")
    return bool(head == "joints")
