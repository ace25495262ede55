"""The `regions` node: frames of a hold in, their regions out."""

import os
import threading

from mmec.media.encodings import decode_depth, decode_image, decode_intrinsics
from mmec.media.stream import Frame
from mmec.msg import HoldSample, Regions
from mmec.nodes.base import ModelNode, NewestWorker, declare, run
from mmec.nodes.convert import jpeg_message, seconds
from mmec.nodes.domain_messages import gesture_of, region_message
from mmec.regions.finder import RegionFinder
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings

_NICENESS = 5  # Tracking, the laser and understanding come first.


class RegionsNode(ModelNode):
    def __init__(self) -> None:
        super().__init__("regions")
        self._settings = declare(self, RegionSettings)
        self._runtime = declare(self, RuntimeSettings)
        self._finder: RegionFinder | None = None
        self._working = threading.Lock()
        worker = NewestWorker(self._on_sample)
        self.create_subscription(HoldSample, "pointing/sample", worker.submit, 2)

    def load(self) -> None:
        finder = RegionFinder(self._settings, self._runtime)
        finder.warm_up()
        self._regions = self.create_publisher(Regions, "regions", 5)
        self._finder = finder

    def unload(self) -> None:
        with self._working:
            self._finder = None
            self.destroy_publisher(self._regions)

    def _on_sample(self, sample: HoldSample) -> None:
        header = sample.image.header
        depth = decode_depth(sample.depth) if sample.depth.width else None
        intrinsics = decode_intrinsics(sample.camera_info)
        frame = Frame(decode_image(sample.image), seconds(header.stamp), depth, intrinsics)
        with self._working:
            if not self._finder:
                return
            regions = self._finder.find(frame, gesture_of(sample.gesture))
            message = Regions(header=header, hold_id=sample.hold_id, gesture=sample.gesture)
            message.regions = [region_message(each, frame.locate(each.anchor)) for each in regions]
            message.width, message.height = frame.size
            message.image = jpeg_message(header, frame.image)
            self._regions.publish(message)


def main() -> None:
    os.nice(_NICENESS)
    run(lambda: RegionsNode().start())


if __name__ == "__main__":
    main()
