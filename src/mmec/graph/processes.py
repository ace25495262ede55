"""Running the graph's processes without `ros2 launch`."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Self

import yaml

from mmec.errors import EXIT_REFUSED, MmecError
from mmec.graph.description import Graph
from mmec.graph.shared_memory import reclaim

RESPAWN_DELAY_S = 1.0
_STOP_S = 2.0
DIES_WITH_PARENT = ("setpriv", "--pdeathsig", "TERM")
"""Put before a command. A `preexec_fn` would run Python in the forked child, which hangs once
a library with threads of its own, such as PyAV, has been used."""


class Processes:
    """A context manager. Call `supervise` several times a second while the graph should run."""

    def __init__(
        self, graph: Graph, current: Mapping[str, str] = os.environ, output: IO[str] | None = None
    ) -> None:
        self._graph = graph
        self._environment = {**current, **graph.environment}
        self._output = output
        self._died_s: dict[str, float] = {}
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        self._folder = TemporaryDirectory(prefix="mmec-")
        for note in self._graph.notes:
            print(f"mmec: {note}", file=sys.stderr)
        try:
            for node in self._graph.nodes:
                self._start(node)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.running.values():
            process.terminate()
        deadline_s = time.monotonic() + _STOP_S
        for process in self.running.values():
            # A second Ctrl-C only hurries this.
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                process.wait(max(deadline_s - time.monotonic(), 0))
            _kill_group(process)
        reclaim()
        self._folder.cleanup()

    def supervise(self) -> None:
        """Start again each node that died; raise if one stopped for a reason that will remain."""
        for node, process in self.running.items():
            if process.poll() is None:
                continue
            if process.returncode == EXIT_REFUSED:
                raise MmecError(f"The {node} node stopped, for the reason above.")
            if node not in self._died_s:
                _kill_group(process)
                print(f"mmec: The {node} node died; starting it again.", file=sys.stderr)
            if time.monotonic() - self._died_s.setdefault(node, time.monotonic()) > RESPAWN_DELAY_S:
                del self._died_s[node]
                self._start(node)

    def _start(self, node: str) -> None:
        file = Path(self._folder.name, f"{node}.yaml")
        values = {"use_sim_time": False} | self._graph.nodes[node]
        # Quoted, so that ROS does not read a text such as "1e3" or "no" as something else.
        lines = [f"    {name}: {_scalar(value)}" for name, value in values.items()]
        file.write_text("\n".join(["/**:", "  ros__parameters:", *lines, ""]), encoding="utf-8")
        command = [sys.executable, "-P", "-m", f"mmec.nodes.{node}", "--ros-args"]
        command += ["-r", f"__ns:={self._graph.namespace}", "--params-file", str(file)]
        self.running[node] = subprocess.Popen(
            [*DIES_WITH_PARENT, *command],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=self._output or sys.__stderr__,
            stderr=self._output,
            process_group=0,
        )


def _scalar(value: object) -> str:
    style = '"' if isinstance(value, str) else None
    text: str = yaml.safe_dump(value, default_style=style, allow_unicode=True, width=1 << 20)
    return text.splitlines()[0]


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    """Also ends what the node started, such as a download or a model's export."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
