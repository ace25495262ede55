"""The `regions` node: frames of a hold in, their regions out."""

import os
import time

from rclpy.executors import MultiThreadedExecutor

from mmec.msg import HoldSample, Regions
from mmec.nodes.adapters.detections import Detections
from mmec.nodes.adapters.survey_service import SurveyService
from mmec.nodes.common.base import OF_A_HOLD, ModelNode, NewestWorker, run
from mmec.nodes.common.convert import jpeg_message
from mmec.nodes.common.domain_messages import frame_of, gesture_of, region_message
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.regions.finder import RegionFinder
from mmec.regions.settings import RegionSettings
from mmec.runtime.priority import Priority
from mmec.runtime.settings import RuntimeSettings

_NICENESS = 5  # Tracking, the laser and understanding come first.


class RegionsNode(ModelNode):
    def __init__(self) -> None:
        super().__init__("regions")
        self._settings = declare(self, RegionSettings)
        self._runtime = declare(self, RuntimeSettings)
        self._finder: RegionFinder | None = None
        self._detections = Detections(self, self._settings.detections)
        self._health = health(self)
        self._priority = Priority()
        SurveyService(self, lambda: self._finder, self._priority)
        self._worker = NewestWorker(self._on_sample)

    def load(self) -> None:
        finder = RegionFinder(self._settings, self._runtime)
        finder.warm_up()
        self._regions = self.create_publisher(Regions, "regions", OF_A_HOLD)
        self._finder = finder
        self._samples = self.create_subscription(
            HoldSample, "pointing/sample", self._worker.submit, OF_A_HOLD
        )

    def unload(self) -> None:
        self.destroy_subscription(self._samples)
        with self._priority.first():
            self._finder = None
            self.destroy_publisher(self._regions)

    def _on_sample(self, sample: HoldSample) -> None:
        began_s = time.monotonic()
        header, frame = sample.image.header, frame_of(sample)
        with self._priority.first():
            if not self._finder:
                return
            given = self._detections.near(frame.stamp_s)
            regions = self._finder.find(frame, gesture_of(sample.gesture), list(given))
            message = Regions(header=header, hold_id=sample.hold_id, gesture=sample.gesture)
            message.regions = [region_message(each, frame.locate(each.anchor)) for each in regions]
            message.width, message.height = frame.size
            message.image = jpeg_message(header, frame.image)
            self._detections.publish(message, given)
            self._regions.publish(message)
            self._health.count("samples", began_s)


def main() -> None:
    os.nice(_NICENESS)
    run(lambda: RegionsNode().start(), lambda: MultiThreadedExecutor(2))


if __name__ == "__main__":
    main()
