"""For `mmec doctor`: listens to a camera as the graph would, and prints what it finds as JSON."""

import json
import sys
import time
from collections import deque

import rclpy
from rclpy.parameter import Parameter

from mmec.media.stream import Frame
from mmec.nodes.common.any_topic import published_types
from mmec.nodes.common.camera_input import CameraInput

_WAIT_S = 8.0
_DISCOVERY_S = 3.0  # After the first frame, for the camera's other topics.


def probe(namespace: str, parameters: dict[str, str]) -> tuple[bool, str]:
    """Whether images come, and a description of the camera."""
    overrides = [Parameter(name, value=value) for name, value in parameters.items()]
    node = rclpy.create_node("camera_probe", namespace=namespace, parameter_overrides=overrides)
    frames: deque[Frame] = deque(maxlen=1)
    camera = CameraInput(node, frames.append)
    end_s = time.monotonic() + _WAIT_S
    while time.monotonic() < end_s and not (frames and frames[0].depth is not None):
        rclpy.spin_once(node, timeout_sec=0.05)
        end_s = min(end_s, time.monotonic() + _DISCOVERY_S) if frames else end_s
    faults = " ".join(filter(None, list(camera.faults.values())))
    if not frames:
        others = [name for name, kind in published_types(node).items() if "Info" not in kind]
        hint = f"Published images: {', '.join(sorted(others)) or 'none; check ROS_DOMAIN_ID'}."
        return False, f"No image on {camera.topics.image}. {faults or hint}"
    width, height = frames[0].mount.own_size
    points = "It gives 3D points." if frames[0].depth is not None else faults
    return True, f"{width}x{height}, from {camera.topics} {points}".strip()


if __name__ == "__main__":
    rclpy.init()
    print(json.dumps(probe(sys.argv[1], json.loads(sys.argv[2]))))
