"""The environment variables that the graph's processes need."""

import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from mmec.errors import SettingError

_RMW = "RMW_IMPLEMENTATION"
_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_DISCOVERY = ("ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY")
_SET_UP = {
    "fastrtps": (_PROFILE, "FASTDDS_DEFAULT_PROFILES_FILE", "ROS_DISCOVERY_SERVER", *_DISCOVERY),
    "cyclonedds": ("CYCLONEDDS_URI", *_DISCOVERY),
}
"""The middlewares that can be kept on loopback, and the variables with which users set them up."""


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
    chosen = [name for name in _SET_UP[middleware] if current.get(name, "0") not in ("", "0")]
    chosen += [_RANGE] * (current.get(_RANGE, "") not in ("", "SUBNET"))
    return chosen[0] if chosen else None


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
    middleware = _middleware(current)
    if network == "loopback" and not middleware:
        raise SettingError(
            f"mmec cannot keep {current[_RMW]} on this machine, so others could watch the camera "
            f"and move the head. Give network:=lan to accept that, or unset {_RMW}."
        )
    if own_set_up(current) or current.get(_PROFILE) == _profile("loopback"):
        return added
    if middleware != "fastrtps":
        return added | ({_RANGE: "LOCALHOST"} if network == "loopback" else {})
    # Any other range would override the profile's transports.
    return added | {_PROFILE: _profile(network), _RANGE: "SYSTEM_DEFAULT"}


def isolated(current: Mapping[str, str], domain_id: int) -> dict[str, str]:
    """A whole environment that stays on loopback whatever `current` says: for demos and tests."""
    dropped = {_RMW, _RANGE}.union(*_SET_UP.values())
    kept = {name: value for name, value in current.items() if name not in dropped}
    return kept | additions(kept, "loopback") | {"ROS_DOMAIN_ID": str(domain_id)}


def _middleware(current: Mapping[str, str]) -> str | None:
    return next((name for name in _SET_UP if name in (current.get(_RMW) or "fastrtps")), None)


def _profile(network: str) -> str:
    return str(share_folder() / "config" / f"fastdds_{network}.xml")
