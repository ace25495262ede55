"""The environment variables that the graph's processes need."""

import os
import shutil
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from tempfile import gettempdir

from mmec.errors import SettingError

_RMW = "RMW_IMPLEMENTATION"
_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_DISCOVERY = ("ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY", _RANGE)
_SET_UP = {
    "fastrtps": (_PROFILE, "FASTDDS_DEFAULT_PROFILES_FILE", "ROS_DISCOVERY_SERVER", *_DISCOVERY),
    "cyclonedds": ("CYCLONEDDS_URI", *_DISCOVERY),
}
"""The variables with which users set up discovery, by the middleware that reads them."""


def share_folder() -> Path:
    """The installed `share/mmec`. Both pip and colcon put it under the prefix of `mmec.msg`."""
    spec = find_spec("mmec.msg")
    assert spec and spec.origin
    return next(
        share for prefix in Path(spec.origin).parents if (share := prefix / "share/mmec").is_dir()
    )


def own_set_up(current: Mapping[str, str]) -> str | None:
    """The variable with which the user has set up discovery, if their middleware reads it.

    SUBNET does not count, since sourcing ROS sets it for everybody; nor do mmec's own profiles.
    """
    middleware = _middleware(current)
    if not middleware or current.get(_PROFILE) in (_profile("loopback"), _profile("lan")):
        return None
    unset = ("", "0", "SUBNET")
    return next((name for name in _SET_UP[middleware] if current.get(name, "") not in unset), None)


def additions(current: Mapping[str, str], network: str) -> dict[str, str]:
    """What to add to `current`. `network` is `loopback` or `lan`. A user's own set-up is kept."""
    added = {
        # Frames are then served from the heap, instead of from fresh pages each time.
        "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
        "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
        "MALLOC_ARENA_MAX": "2",
        "OPENBLAS_NUM_THREADS": "1",
        "AMENT_PREFIX_PATH": sys.prefix,
    }
    added = {name: value for name, value in added.items() if name not in current}
    logs = Path(current.get("ROS_HOME") or "~/.ros").expanduser() / "log"
    if not current.get("ROS_LOG_DIR") and not free_bytes(logs):  # ROS would not start.
        added["ROS_LOG_DIR"] = f"{gettempdir()}/mmec-log-{os.getuid()}"
    if own_set_up(current):
        return added
    if _middleware(current) == "fastrtps":
        if current.get(_PROFILE) == _profile("loopback"):
            return added
        # Any other range would override the profile's transports.
        return added | {_PROFILE: _profile(network), _RANGE: "SYSTEM_DEFAULT"}
    # Zenoh's router relays to anyone. Cyclone DDS answers a remote peer even with LOCALHOST, and
    # if it is held to the loopback interface, this machine's other nodes no longer find it.
    if network == "loopback":
        raise SettingError(
            f"mmec cannot keep {current[_RMW]} on this machine, so others could watch the camera "
            f"and move the head. Give network:=lan to accept that, or unset {_RMW}."
        )
    return added


def free_bytes(folder: Path) -> int:
    """How much can be written into `folder`, which need not exist yet."""
    there = next(each for each in (folder, *folder.absolute().parents) if os.path.exists(each))  # noqa: PTH110
    return shutil.disk_usage(there).free if there.is_dir() and os.access(there, os.W_OK) else 0


def isolated(current: Mapping[str, str], domain_id: int) -> dict[str, str]:
    """A whole environment that stays on loopback whatever `current` says: for demos and tests."""
    dropped = {_RMW}.union(*_SET_UP.values())
    kept = {name: value for name, value in current.items() if name not in dropped}
    return kept | additions(kept, "loopback") | {"ROS_DOMAIN_ID": str(domain_id)}


def _middleware(current: Mapping[str, str]) -> str | None:
    return next((name for name in _SET_UP if name in (current.get(_RMW) or "fastrtps")), None)


def _profile(network: str) -> str:
    return str(share_folder() / "config" / f"fastdds_{network}.xml")
