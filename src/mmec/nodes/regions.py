"""The `regions` node: it owns the scene. Frames of a hold go in, and their regions come out."""

import os
import threading
import time
from contextlib import suppress
from itertools import count

from rclpy.executors import MultiThreadedExecutor

from mmec.errors import MmecError
from mmec.msg import HoldSample, Regions
from mmec.nodes.adapters import scene_services
from mmec.nodes.adapters.detections import Detections
from mmec.nodes.adapters.frame_service import RemoteFrames
from mmec.nodes.adapters.remote_vision import remote_embedding
from mmec.nodes.adapters.scene_topics import SceneTopics
from mmec.nodes.common.base import HOLDS, OF_A_HOLD, ModelNode, NewestWorker, run
from mmec.nodes.common.domain_messages import gesture_of, regions_message
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.nodes.common.results import TargetFrame
from mmec.reference.vocabulary import Vocabulary
from mmec.regions.finder import RegionFinder
from mmec.regions.settings import RegionSettings
from mmec.runtime.compiled import release_idle
from mmec.runtime.priority import Priority
from mmec.runtime.settings import RuntimeSettings
from mmec.scene.perception import Perception
from mmec.scene.scene import Scene
from mmec.scene.settings import ResultSettings

_NICENESS = 5  # Tracking, the laser and understanding come first.
_IDLE_S = 10.0  # Then the networks give back 200 MB, which takes them 0.1 s to get again.


class RegionsNode(ModelNode):
    def __init__(self) -> None:
        super().__init__("regions")
        self._settings = declare(self, RegionSettings)
        self._runtime = declare(self, RuntimeSettings)
        self._active: Perception | None = None
        self._detections = Detections(self, self._settings.detections)
        self._health = health(self)
        self._priority = Priority()
        # Ids start from the clock, so that they stay unique if the node is restarted.
        self._scene = Scene(count(time.time_ns() // 1000))
        self._frames = RemoteFrames(self)
        vocabulary = Vocabulary(self._settings.feature_model, remote_embedding(self))
        target = TargetFrame(self, declare(self, ResultSettings).target_frame)
        self._topics = SceneTopics(self, self._perception, self._frames, vocabulary, target)
        scene_services.SceneServices(
            self, self._perception, self._frames, vocabulary, self._topics.expect
        )
        self._worker = NewestWorker(self._on_sample, HOLDS)
        threading.Thread(target=self._tidy, daemon=True).start()

    def load(self) -> None:
        finder = RegionFinder(self._settings, self._runtime)
        finder.warm_up()
        self._regions = self.create_publisher(Regions, "regions", OF_A_HOLD)
        self._active = Perception(finder, self._scene, self._priority)
        self._samples = self.create_subscription(
            HoldSample, "pointing/sample", self._worker.submit, OF_A_HOLD
        )

    def unload(self) -> None:
        self.destroy_subscription(self._samples)
        with self._priority.first():
            self._active = None
            self.destroy_publisher(self._regions)

    def _tidy(self) -> None:
        while True:
            time.sleep(_IDLE_S / 2)
            if self._active:
                self._priority.last(lambda: release_idle(_IDLE_S))

    def _perception(self) -> Perception:
        if active := self._active:
            return active
        raise MmecError("The regions node is not active.")

    def _on_sample(self, sample: HoldSample) -> None:
        began_s = time.monotonic()
        frame, gesture = self._frames.frame(sample), gesture_of(sample.gesture)
        with suppress(MmecError):
            regions = self._perception().pointed_at(frame, gesture, self._detections.near(frame))
            message = regions_message(frame, regions, gesture)
            message.hold_id = sample.hold_id
            with self._priority.first():  # So that the node is not deactivated meanwhile.
                self._perception()
                self._regions.publish(message)
            self._detections.publish(message)
            self._topics.pointed(frame, gesture)
            self._health.count("samples", began_s)


def main() -> None:
    os.nice(_NICENESS)
    run(lambda: RegionsNode().start(), lambda: MultiThreadedExecutor(scene_services.THREADS + 2))


if __name__ == "__main__":
    main()
