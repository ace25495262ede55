"""The `pointing` node: camera frames in; gestures, and frames of each hold, out."""

import threading
import time
from itertools import count

from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.msg import HoldSample, Pointing
from mmec.nodes.adapters.frame_service import FrameService
from mmec.nodes.adapters.people_watch import PeopleWatch
from mmec.nodes.common.base import OF_A_HOLD, ModelNode, run
from mmec.nodes.common.camera_input import CameraInput
from mmec.nodes.common.convert import frame_header
from mmec.nodes.common.domain_messages import gesture_message, own_gesture, sample_message
from mmec.nodes.common.parameters import declare
from mmec.pointing.hold import Hold
from mmec.pointing.posture import Posture, explained
from mmec.pointing.sampling import LiveSampler, Strategy
from mmec.pointing.settings import PointingSettings
from mmec.pointing.tracker import Tracker
from mmec.pointing.watcher import Watcher
from mmec.runtime.settings import RuntimeSettings


class PointingNode(ModelNode):
    def __init__(self) -> None:
        super().__init__("pointing")
        self._settings = declare(self, PointingSettings)
        self._people = PeopleWatch(self, declare(self, RuntimeSettings))
        self._watcher: Watcher | None = None
        self._working = threading.Lock()
        self._samples = self.create_publisher(HoldSample, "pointing/sample", OF_A_HOLD)
        self._camera = CameraInput(self, self._on_frame)
        self._frames = FrameService(self)

    def load(self) -> None:
        self._people.load()
        # One thread keeps up with a camera, and leaves the other core to the regions.
        tracker = Tracker(self._settings, threads=1)
        # Ids start from the clock, so that they stay unique if the node is restarted.
        watcher = Watcher(tracker, self._settings, count(time.time_ns()))
        self._posture = Posture(tracker.bodies)
        self._sampler = LiveSampler(Strategy(self._settings.strategy))
        self._pointing = self.create_publisher(Pointing, "pointing", 30)
        self._watcher = watcher

    def unload(self) -> None:
        with self._working:
            self._watcher = None
            self._people.unload()
            self.destroy_publisher(self._pointing)

    def _on_frame(self, frame: Frame) -> None:
        with self._working:
            if not self._watcher or self._people.check(frame):
                self._frames.away = True
                return
            frame = self._upright(frame)
            view = View(frame)
            gestures, hold = self._watcher.update(view)
            self._frames.see(view, hold)
            message = Pointing(header=frame_header(frame))
            message.gesture = [
                gesture_message(own_gesture(each, frame.mount)) for each in gestures[:1]
            ]
            if hold:
                message.hold_id, message.hold_score = hold.id, hold.score
                message.hold_duration = hold.duration_s
            self._pointing.publish(message)
            if sample := self._sampler.update(frame, hold):
                self._publish_sample(*sample)

    def _upright(self, frame: Frame) -> Frame:
        before = self._posture.turns
        self._posture.update(frame)
        if (turns := self._posture.turns) == before:
            return frame
        self.get_logger().warning(explained(turns))
        self._camera.turns.announce(turns)
        return frame.turned(turns)

    def _publish_sample(self, hold: Hold, frame: Frame) -> None:
        message = sample_message(frame, hold.gesture_at(frame.stamp_s))
        message.hold_id = hold.id
        self._samples.publish(message)


def main() -> None:
    run(lambda: PointingNode().start())


if __name__ == "__main__":
    main()
