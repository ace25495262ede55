"""What the nodes last reported of themselves, and what of that the page's header must say."""

import time
from dataclasses import dataclass

SILENCE_S = 3.0
"""A node reports once a second, and a camera more often. After this long they count as gone."""


@dataclass(frozen=True)
class _Report:
    fault: str
    detail: str
    heard_s: float

    @property
    def silent(self) -> bool:
        return time.monotonic() - self.heard_s > SILENCE_S


class Reports:
    """One thread adds, and any may read."""

    def __init__(self) -> None:
        self._nodes: dict[str, _Report] = {}

    def add(self, node: str, fault: str, detail: str) -> None:
        self._nodes = self._nodes | {node: _Report(fault, detail, time.monotonic())}

    def runs(self, node: str) -> bool:
        return node in self._nodes and not self._nodes[node].silent

    def works(self, node: str) -> bool:
        return self.runs(node) and not self._nodes[node].fault

    def stopped(self) -> list[str]:
        return sorted(node for node, report in self._nodes.items() if report.silent)

    def trouble(self, blind: bool) -> str:
        """The gravest fault. `blind` says that pictures should arrive, and do not."""
        faults = {node: report.fault for node, report in self._nodes.items() if report.fault}
        if stopped := self.stopped():
            return f"Not running: {', '.join(stopped)}."
        if blind:
            return f"No picture from the camera. {faults.get('camera', '')}".strip()
        # What the dialog waits for mostly follows from another node's fault.
        node = min(faults, key=lambda node: (node == "dialog", node), default=None)
        return f"{node}: {faults[node]}" if node else ""

    def as_json(self) -> list[dict[str, str]]:
        return [
            {"name": node, "level": "error", "message": "silent"}
            if report.silent
            else {"name": node, "level": "warning", "message": report.fault}
            if report.fault
            else {"name": node, "level": "ok", "message": report.detail}
            for node, report in sorted(self._nodes.items())
        ]
