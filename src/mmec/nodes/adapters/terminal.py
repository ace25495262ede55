"""The conversation in the terminal: typed lines are utterances."""

import os
import sys
import threading
from typing import Any

from mmec.nodes.adapters.graph_client import GraphClient
from mmec.nodes.common.convert import roi_box


def converse(observer: GraphClient) -> None:
    """Print what the robot says and publishes, and say each line that is typed."""
    observer.on_message = _print
    observer.wait_until_listening()
    # A job in the background is stopped if it reads its terminal.
    if sys.stdin and not (sys.stdin.isatty() and os.tcgetpgrp(0) != os.getpgrp()):
        threading.Thread(target=_read, args=[observer], daemon=True).start()
    print("Listening. Type what you would say; Ctrl-C ends.", flush=True)


def _read(observer: GraphClient) -> None:
    # A file of its own: Python cannot exit while a thread holds `sys.stdin`.
    with os.fdopen(os.dup(0), encoding="utf-8-sig", errors="replace") as lines:
        for line in filter(None, map(str.strip, lines)):
            observer.say(line)


def _print(topic: str, message: Any) -> None:
    if topic in ("speech", "command"):
        print(f"/{topic}: {message.data}", flush=True)
    elif topic == "correction":
        print(f"/correction: {message.label} at {list(roi_box(message.roi))}", flush=True)
