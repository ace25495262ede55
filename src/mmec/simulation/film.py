"""A scene through time: any moment's frame and ground truth, rendered when it is asked for."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mmec.media.stream import Frame, Utterance
from mmec.simulation.camera import Camera, Sensor
from mmec.simulation.renderer import View
from mmec.simulation.scene import Scene, SeenThing, Stage, seen_among
from mmec.simulation.things import Thing
from mmec.simulation.timeline import Timeline

_KEPT_SHOTS = 32


@dataclass(frozen=True, eq=False)
class Shot:
    """The truth of one moment. `things` are all in the room, in view or not, by their ids.

    `passed` is the moment if somebody is walking by, and else None.
    """

    camera: Camera
    things: dict[int, Thing]
    view: View
    passed: float | None = None

    @cached_property
    def seen(self) -> dict[int, SeenThing]:
        """Those in view, by their ids. The target's is 0."""
        return seen_among(self.things, self.view)


class Film:
    """Moments that look the same share one `Shot`, so waiting costs nothing."""

    def __init__(self, scene: Scene, timeline: Timeline | None = None) -> None:
        self.scene, self.timeline = scene, timeline or Timeline()
        self._stage = lru_cache(4)(lambda things: Stage(scene, dict(things)))
        self._shots: dict[object, Shot] = {}

    def shot(self, time_s: float) -> Shot:
        scene, timeline = self.scene, self.timeline
        camera = timeline.camera(scene.camera, time_s)
        things = timeline.things(scene.things, time_s)
        walking = [mesh for each in timeline.passers_by if (mesh := each.mesh(time_s))]
        moving = walking or scene.moves(time_s)
        key = camera.place, tuple(things.items()), time_s if moving else None
        shot = self._shots.pop(key, None)
        if not shot:
            view = self._stage(key[1]).view(time_s, camera, walking)
            shot = Shot(camera, things, view, time_s if walking else None)
        self._shots[key] = shot
        if len(self._shots) > _KEPT_SHOTS:
            del self._shots[next(iter(self._shots))]
        return shot

    def frame(self, time_s: float, depth: bool = True) -> Frame:
        """As the sensors give it. The noise differs from moment to moment, but not between runs."""
        view = self.shot(time_s).view
        rng = np.random.default_rng(round(abs(time_s) * 1e3))
        image = self._sensor.expose(view.image, rng)
        metres = (self.scene.measure(view, rng) / np.float32(1000)) if depth else None
        return Frame(image, time_s, metres, self.scene.camera.intrinsics)

    def play(
        self, said: Iterable[Utterance], end_s: float, fps: float = 10, depth: bool = True
    ) -> Iterator[Frame | Utterance]:
        """Frames up to `end_s` and all utterances, in their order, as a bag's reader gives them."""
        events: list[Utterance | float] = [*said, *frame_times(end_s, fps)]
        for event in sorted(events, key=lambda e: e.stamp_s if isinstance(e, Utterance) else e):
            yield event if isinstance(event, Utterance) else self.frame(event, depth)

    @cached_property
    def _sensor(self) -> Sensor:
        return Sensor(self.scene.camera.intrinsics, self.scene.noise, np.random.default_rng(0))


def frame_times(end_s: float, fps: float) -> list[float]:
    return [number / fps for number in range(math.ceil(end_s * fps))]
