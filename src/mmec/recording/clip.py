"""What is kept of one correction, and its bag. Times are those of arrival, in seconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmec.geometry import Array, Box, Intrinsics
from mmec.media.bag_writer import open_bag
from mmec.media.transforms import pose_values


@dataclass(frozen=True, eq=False)
class Picture:
    """`stamp_s` is the camera's own stamp, by which messages name a frame."""

    time_s: float
    stamp_s: float
    jpeg: bytes
    depth_mm: Array | None = None
    intrinsics: Intrinsics | None = None
    pose: Array | None = None
    pose_frame: str = ""

    @property
    def size(self) -> int:
        return len(self.jpeg) + (0 if self.depth_mm is None else self.depth_mm.nbytes)


@dataclass(frozen=True)
class Said:
    """The person's words, which were spoken `age_s` before they came."""

    time_s: float
    text: str
    age_s: float = 0.0


@dataclass(frozen=True)
class Speech:
    """The robot's words."""

    time_s: float
    text: str


@dataclass(frozen=True)
class Choice:
    """A `robot_choice`, with the picture that its box lies in."""

    time_s: float
    command: str
    box: Box
    picture: Picture | None


@dataclass(frozen=True)
class Clip:
    """`case` is its line of a case file, without `file`. Without a yes, that has no box."""

    events: Sequence[Picture | Said | Speech | Choice]
    case: dict[str, Any]

    @property
    def labelled(self) -> bool:
        return "target_box" in self.case

    def write_bag(self, folder: Path, epoch_s: float) -> None:
        """`epoch_s` is the Unix time at which the clock of the events was zero."""
        with open_bag(folder, round(epoch_s * 1e9)) as bag:
            for event in sorted(self.events, key=lambda event: event.time_s):
                time_s = event.time_s
                if isinstance(event, Said):
                    bag.utterance(time_s, event.text, event.age_s)
                elif isinstance(event, Speech):
                    bag.speech(time_s, event.text)
                elif isinstance(event, Choice):
                    seen_s = event.picture.time_s if event.picture else time_s
                    bag.robot_choice(time_s, seen_s, event.box, event.command)
                else:
                    if event.pose is not None:
                        position, quaternion = np.split(pose_values(event.pose), [3])
                        bag.camera_pose(time_s, position, quaternion, event.pose_frame)
                    if event.intrinsics:
                        bag.camera_info(time_s, event.intrinsics)
                    if event.depth_mm is not None:
                        bag.depth(time_s, event.depth_mm)
                    bag.image(time_s, np.frombuffer(event.jpeg, np.uint8))
