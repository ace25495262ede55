"""From launch arguments to the processes to start, with their parameters and environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmec.errors import SettingError, unknown_name
from mmec.graph import environment
from mmec.graph.nodes import NODES, parameters
from mmec.graph.params_file import Values, read_params
from mmec.media.settings import SourceSettings

ARGUMENTS = {
    "source": "`demo` (the default); a camera device; a photo, video or bag; or `topic`, for a "
    "camera that already runs",
    "image": "with `source:=topic`, the image topic, raw or compressed (`camera/image_raw`)",
    "camera_info": "with `source:=topic`, the camera info topic (beside `image`)",
    "depth": "with `source:=topic`, the aligned depth topic: 16UC1 in mm or 32FC1 in m (none)",
    "camera": "`head` if the camera rides on the head (the default), or `fixed`",
    "head": "`sim`, `none`, `maestro`, `jjrobots` or `joints` (`sim` with the demo, else `none`)",
    "port": "the head's serial port",
    "beam_port": "the serial port of a separate beam switch",
    "device": "`auto` (the default), `cpu`, `cuda`, or `torch` (float32 on the CPU)",
    "store": "the file of learned objects, or `temporary` (`MMEC_STORE`, else `temporary` with the "
    "demo, a recording or `use_sim_time`, else the user's own)",
    "voice": "`true` to listen to a microphone or a sound track, and to speak (`false`)",
    "microphone": "with `voice:=true`, an ALSA device or a sound file (the sound track of a video "
    "`source`, else `default`)",
    "console": "`true` to serve the console at 127.0.0.1:8780 (`false`)",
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
    """`nodes` has the parameters of each process to start, and `environment` what to add."""

    nodes: Values
    namespace: str
    environment: dict[str, str]


def describe(arguments: Mapping[str, str], current: Mapping[str, str] = os.environ) -> Graph:
    """Check everything that can be checked before a node starts."""
    for name in arguments.keys() - ARGUMENTS.keys():
        raise unknown_name("launch argument", name, ARGUMENTS)
    given = {name: value for name, value in arguments.items() if value}
    namespace = given.pop("namespace", "").strip("/")
    if namespace and not re.fullmatch(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", namespace, re.ASCII):
        raise SettingError(
            f"'namespace' may hold only letters, digits, _ and /, not {namespace!r}."
        )
    values = read_params(environment.share_folder() / "config" / "mmec.yaml", namespace)
    # The shipped file lists every default. Only what was changed there counts as chosen.
    for node, section in values.items():
        specs = parameters(node)
        values[node] = {k: v for k, v in section.items() if k not in specs or v != specs[k].default}
    if "params_file" in given:
        for node, section in read_params(
            Path(given["params_file"]).expanduser(), namespace
        ).items():
            values[node] |= section
    for node, section in values.items():
        section |= {name: value for name, value in given.items() if name in parameters(node)}
        for name in given.keys() & {"use_sim_time", "voice", "console"}:
            if name in ("use_sim_time", *parameters(node)):
                section[name] = _choice(given, name, "false", "true") == "true"
    _wire_extras(values)
    outside = _wire(values)
    recorded = not values["laser"]["live_camera"] or values["reference"].get("use_sim_time")
    if recorded and not current.get("MMEC_STORE"):
        values["reference"].setdefault("store", "temporary")
    for node, section in values.items():
        for kind in NODES[node]:
            kind.among(section)
    if "nodes" in given:
        chosen, outside = given["nodes"].replace(",", " ").split(), True
        for name in set(chosen) - values.keys():
            raise unknown_name("node", name, values)
        values = {node: values[node] for node in chosen}
    given.setdefault("network", "lan" if outside else "loopback")
    network = _choice(given, "network", "loopback", "lan")
    return Graph(values, f"/{namespace}", environment.additions(current, network))


def _wire_extras(values: Values) -> None:
    """Leave out the voice and the console unless they are asked for, and give them their input."""
    if not values["voice"].get("voice"):
        del values["voice"]
    elif "microphone" not in values["voice"]:
        from mmec.voice.track import has_track

        source = SourceSettings(source=values["camera"].get("source", "demo"))
        if source.source != "topic" and has_track(source.path):
            values["voice"]["microphone"] = str(source.path)
    values["dialog"]["voice"] = "voice" in values
    if not values["console"].get("console"):
        del values["console"]
    elif "image" in values["pointing"]:
        values["console"].setdefault("image", values["pointing"]["image"])


def _wire(values: Values) -> bool:
    """Fill in what follows from the source and the head. True if others' nodes are needed."""
    camera, laser, pointing = values["camera"], values["laser"], values["pointing"]
    source = SourceSettings(source=camera.get("source", "demo"))
    head: Any = laser.setdefault("head", "sim" if source.source == "demo" else "none")
    pointing["head"] = head
    laser["live_camera"] = source.is_device or source.source == "topic"
    if source.source == "topic":
        del values["camera"]
        for name in ("image", "camera_info"):
            if name in pointing:
                laser.setdefault(name, pointing[name])
        if head == "sim":  # There is no camera node to turn the view.
            laser["camera"] = "fixed"
        return True
    if not source.is_device and not source.path.exists():
        raise SettingError(
            f"'source' must be demo, topic, a camera device or a file, and {source.path} is none."
        )
    for name in {"image", "camera_info", "depth"} & pointing.keys():
        raise SettingError(f"'{name}' names another node's topic, so it needs source:=topic.")
    pointing["depth"] = "camera/depth"
    camera["simulated_view"] = head == "sim"
    return bool(head == "joints")


def _choice(given: Mapping[str, str], name: str, *choices: str) -> str:
    if given[name].lower() not in choices:
        raise SettingError(f"'{name}' must be one of {', '.join(choices)}, not {given[name]!r}.")
    return given[name].lower()
