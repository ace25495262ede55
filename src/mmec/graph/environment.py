"""The environment variables that the graph's processes need."""

import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_OWN_PROFILE = (_PROFILE, "FASTDDS_DEFAULT_PROFILES_FILE", "CYCLONEDDS_URI")
_OWN_DISCOVERY = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY")
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


def share_folder() -> Path:
    """The installed `share/mmec`. Both pip and colcon put it under the prefix of `mmec.msg`."""
    spec = find_spec("mmec.msg")
    assert spec and spec.origin
    return next(
        share for prefix in Path(spec.origin).parents if (share := prefix / "share/mmec").is_dir()
    )


def additions(current: Mapping[str, str], network: str) -> dict[str, str]:
    """What to add to `current`. `network` is `loopback` or `lan`.

    A user's own DDS profile or discovery set-up is kept as it is. SUBNET does not count as one,
    since sourcing ROS sets it for everybody.
    """
    added = {
        # Frames are then served from the heap, instead of from fresh pages each time.
        "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
        "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
        "MALLOC_ARENA_MAX": "2",
        "OPENBLAS_NUM_THREADS": "1",
        "AMENT_PREFIX_PATH": sys.prefix,
    }
    added = {name: value for name, value in added.items() if name not in current}
    own_profile = any(current.get(name) for name in _OWN_PROFILE)
    own_discovery = any(current.get(name, "0") not in ("", "0") for name in _OWN_DISCOVERY)
    if own_profile or own_discovery or current.get(_RANGE, "SUBNET") != "SUBNET":
        return added
    if "fastrtps" not in current.get("RMW_IMPLEMENTATION", "fastrtps"):
        return added | ({_RANGE: "LOCALHOST"} if network == "loopback" else {})
    # Any other range would override the profile's transports.
    profile = share_folder() / "config" / f"fastdds_{network}.xml"
    return added | {_PROFILE: str(profile), _RANGE: "SYSTEM_DEFAULT"}


def isolated(current: Mapping[str, str], domain_id: int) -> dict[str, str]:
    """A whole environment that stays on loopback whatever `current` says: for demos and tests."""
    dropped = (*_OWN_PROFILE, *_OWN_DISCOVERY, _RANGE)
    kept = {name: value for name, value in current.items() if name not in dropped}
    return kept | additions(kept, "loopback") | {"ROS_DOMAIN_ID": str(domain_id)}
