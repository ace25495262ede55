"""The checks of `mmec doctor`. Each says what it found, or raises with the cause and the fix."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from serial.tools import list_ports

from mmec.console.settings import ConsoleSettings
from mmec.errors import MmecError
from mmec.graph.description import Graph, describe
from mmec.graph.environment import free_bytes
from mmec.graph.nodes import parameters
from mmec.laser import calibration, vision
from mmec.laser.head import CONNECTING
from mmec.laser.heads import unseen_set_up
from mmec.laser.jjrobots import JJRobots
from mmec.laser.maestro import Maestro
from mmec.laser.settings import LaserSettings
from mmec.media.settings import InputSettings, SourceSettings
from mmec.media.sources import frames
from mmec.media.stream import Excerpt
from mmec.media.video import read_device
from mmec.runtime.cache import cache_folder
from mmec.runtime.networks import uses_cuda
from mmec.runtime.settings import RuntimeSettings
from mmec.settings import Settings
from mmec.voice.activity import extra_folder
from mmec.voice.devices import Speaker, read_microphone
from mmec.voice.settings import VoiceSettings
from mmec.voice.track import read_track

S = TypeVar("S", bound=Settings)
_ROS = "import rclpy, mmec.msg; print(rclpy.get_rmw_implementation_identifier())"
_MODELS_GB = 5


class Finding(NamedTuple):
    check: str
    status: str
    """`ok`; `FAIL`; or `note`, for a fault in something that is not needed."""
    text: str


def examine(arguments: Mapping[str, str]) -> Iterator[Finding]:
    ros = _finding("ros", True, _ros)
    yield ros
    if ros.status != "ok":
        return
    graph = describe(arguments)
    source = _settings(graph, "camera", SourceSettings)
    laser, voice = (
        _settings(graph, "laser", LaserSettings),
        _settings(graph, "voice", VoiceSettings),
    )
    yield _finding("models", True, lambda: _models(graph))
    yield _finding("device", True, lambda: _device(_settings(graph, "regions", RuntimeSettings)))
    if "camera" in graph.nodes:
        yield _finding("camera", source.source != "demo", lambda: _camera(source))
    else:
        yield _finding("camera", "pointing" in graph.nodes, lambda: _camera_topic(graph))
    yield _finding("serial", laser.head not in ("none", "sim"), lambda: _serial(laser))
    if advice := unseen_set_up(laser):
        yield Finding("head", "note", advice)
    if laser.camera == "fixed" and laser.head not in ("none", "sim"):
        yield _finding(
            "calibration", True, lambda: f"Error {calibration.load(laser).error_deg:.2f}°."
        )
    yield _finding("microphone", voice.voice, lambda: _microphone(voice))
    yield _finding("speaker", voice.voice, lambda: _speaker(voice))
    if "console" in graph.nodes:
        yield _finding("console", True, lambda: _port(_settings(graph, "console", ConsoleSettings)))


def _finding(name: str, needed: bool, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", check())
    except MmecError as error:
        return Finding(name, "FAIL" if needed else "note", str(error))


def _settings(graph: Graph, node: str, kind: type[S]) -> S:
    return kind.among(graph.nodes.get(node, {}))


def _ros() -> str:
    result = subprocess.run([sys.executable, "-c", _ROS], capture_output=True, text=True)
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise MmecError(
            f"ROS 2 or mmec's messages do not load: {cause}. Run `make install`, in a shell that "
            "has sourced either Jazzy or no ROS at all."
        )
    return f"{result.stdout.strip()}, domain {os.environ.get('ROS_DOMAIN_ID') or 0}."


def _models(graph: Graph) -> str:
    names = {
        given.get(name, spec.default)
        for node, given in graph.nodes.items()
        for name, spec in parameters(node).items()
        if name.endswith(("_model", "backbone")) and "/" in str(spec.default)
    }
    cache = cache_folder()
    present = {folder.name.replace("--", "/") for folder in cache.glob("hub/*")}
    missing = sorted(name for name in names - present if not Path(name).expanduser().is_dir())
    if not missing:
        return f"All {len(names)} are on this machine. The cache is {cache}."
    if free_bytes(cache) < _MODELS_GB << 30:
        raise MmecError(
            f"The models need {_MODELS_GB} GB in {cache}, which is full or cannot be written. "
            "Set MMEC_CACHE to another folder."
        )
    return f"The first start needs a network, to download {', '.join(missing)} into {cache}."


def _device(runtime: RuntimeSettings) -> str:
    if uses_cuda(runtime.device):
        return "A CUDA GPU, through torch."
    library = "torch" if runtime.device == "torch" else "OpenVINO"
    return f"{len(os.sched_getaffinity(0))} CPU cores, through {library}."


def _camera(source: SourceSettings) -> str:
    if not source.is_device and source.source != "demo":
        excerpt = Excerpt(image_topic=source.bag_image_topic, depth_topic=source.bag_depth_topic)
        first = next(frames(source.path, excerpt))
        points = "without" if first.depth is None else "with"
        return "{} opens: {}x{}, {} 3D points.".format(source.path, *first.size, points)
    device = source.source if source.is_device else "/dev/video0"
    seen = list(islice(read_device(device, source.width, source.height, source.rate_hz), 20))
    if vision.is_blind(seen[-1].image):
        raise MmecError(f"{device} gives a blank picture. Open its shutter, or put a light on.")
    rate_hz = 1 / np.median(np.diff([frame.stamp_s for frame in seen]))
    return "source:={} gives {}x{} at {:.0f} frames/s.".format(device, *seen[-1].size, rate_hz)


def _camera_topic(graph: Graph) -> str:
    """In a process of its own, which has the graph's environment."""
    given = json.dumps(vars(_settings(graph, "pointing", InputSettings)))
    command = [sys.executable, "-m", "mmec.nodes.adapters.camera_probe", graph.namespace, given]
    env = os.environ | graph.environment
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    if result.returncode:
        raise MmecError(result.stderr.strip().rpartition("\n")[2])
    seen, text = json.loads(result.stdout.splitlines()[-1])
    if not seen:
        raise MmecError(text)
    return str(text)


def _serial(laser: LaserSettings) -> str:
    if laser.head in ("none", "sim"):
        return _ports()
    shared = laser.head == "maestro" and laser.beam_port in ("", laser.port)
    if laser.head == "jjrobots":
        _connect(JJRobots(laser))
    elif laser.head == "maestro" and not shared:
        _connect(Maestro(laser, "port", servos=False, beam=False))
    if not (shared or laser.beam_port):
        raise MmecError("This head has no beam switch. Set `beam_port:=` to a Maestro's port.")
    switch = Maestro(laser, "port" if shared else "beam_port", servos=False, beam=True)
    _connect(switch)
    if switch.unsafe:
        raise MmecError(switch.unsafe)
    return "The Maestro answers, and its serial timeout works."


def _ports() -> str:
    ports = sorted(info.device for info in list_ports.comports() if info.vid)
    if not ports:
        raise MmecError("No USB serial port. Only `head:=maestro` and `jjrobots` need one.")
    if locked := [port for port in ports if not os.access(port, os.R_OK | os.W_OK)]:
        raise MmecError(
            f"No permission for {', '.join(locked)}. Run `sudo usermod -aG dialout $USER` and "
            "log in again."
        )
    return f"{', '.join(ports)}."


def _connect(device: Maestro | JJRobots) -> None:
    with closing(device):
        while device.fault == CONNECTING:
            device.poll(time.monotonic())
            time.sleep(0.01)
    if device.fault:
        raise MmecError(device.fault)


def _microphone(voice: VoiceSettings) -> str:
    for package in "silero_vad", "av":
        extra_folder(package)
    name = voice.microphone or "default"
    if voice.recording:
        next(read_track(voice.recording), None)
        return f"{name} has a sound track."
    peak = np.abs(list(islice(read_microphone(name), 16))).max()
    if not peak:
        raise MmecError(f"'{name}' gives only silence. Unmute it in `alsamixer`.")
    return f"'{name}' records, with a peak of {20 * np.log10(peak):.0f} dBFS."


def _speaker(voice: VoiceSettings) -> str:
    if fault := Speaker(voice.speaker).fault:
        raise MmecError(fault)
    return f"`{voice.speaker}` is installed." if voice.speaker else "Switched off."


def _port(console: ConsoleSettings) -> str:
    address = console.console_address, console.console_port
    try:
        socket.create_server(address).close()
    except OSError as error:
        raise MmecError(f"{error.strerror}. Choose another 'console_port'.") from error
    return "{}:{} is free.".format(*address)
