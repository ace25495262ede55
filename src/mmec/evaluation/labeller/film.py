"""A recording's frames, kept small enough to leaf through."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from mmec.evaluation.key_frames import Snapshot
from mmec.media.sources import read
from mmec.media.stream import Excerpt, Frame, Utterance

MAX_FRAMES = 600
_SIDE_PX = 1280


@dataclass(frozen=True)
class Shot:
    stamp_s: float
    size: tuple[int, int]
    snapshot: Snapshot


class Film:
    """`shots` go by their number as a key frame. A long recording keeps evenly spaced ones, and
    those that are `wanted`."""

    def __init__(self, path: Path, image_topic: str | None, wanted: Collection[int]) -> None:
        self.shots: dict[int, Shot] = {}
        self.words: list[Utterance] = []
        number, step = 0, 1
        # A case's box is in the camera's own pixels, so the frames are not turned upright.
        for event in read(path, Excerpt(image_topic=image_topic, with_depth=False, turns=0)):
            if isinstance(event, Utterance):
                self.words.append(event)
            elif isinstance(event, Frame):
                if number == step * MAX_FRAMES:
                    step *= 2
                    self.shots = {
                        n: s for n, s in self.shots.items() if n % step == 0 or n in wanted
                    }
                if number % step == 0 or number in wanted:
                    snapshot = Snapshot.of(event.image, _SIDE_PX)
                    self.shots[number] = Shot(event.stamp_s, event.size, snapshot)
                number += 1
