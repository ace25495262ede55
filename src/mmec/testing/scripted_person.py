"""A camera and a person for a graph with `source:=topic`, for the benchmarks and the tests."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from mmec.geometry import Box, Image
from mmec.msg import DialogState
from mmec.nodes.adapters.graph_client import GraphClient
from mmec.nodes.common.convert import image_message, roi_box, time_message

COMMAND, CORRECTION = "bring me forky", "no, I meant this one"
_PATIENCE_S = 30.0


class ScriptedPerson:
    """`show` gives the picture of each frame, and `pack` its message."""

    def __init__(self, observer: GraphClient, image: Image) -> None:
        self.observer = observer
        self.show: Callable[[], Image] = lambda: image
        self.pack: Callable[[Header, Image], Any] = image_message
        self.clock: Callable[[], float] = time.time
        self.sent = 0

    @contextmanager
    def camera(
        self,
        rate_hz: float = 15,
        qos: QoSProfile | int = 2,
        kind: type = ImageMessage,
        topic: str = "camera/image_raw",
    ) -> Iterator[None]:
        publisher, stop = self.observer.create_publisher(kind, topic, qos), threading.Event()

        def stream() -> None:
            due_s = time.monotonic()
            while not stop.wait(max(due_s - time.monotonic(), 0)):
                due_s = max(due_s + 1 / rate_hz, time.monotonic())
                image = self.show()
                publisher.publish(self.pack(Header(stamp=time_message(self.clock())), image))
                self.sent += 1

        thread = threading.Thread(target=stream)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            self.observer.destroy_publisher(publisher)

    def say(self, text: str) -> None:
        """Return once the robot has dealt with it."""
        observer, heard = self.observer, self.observer.state.heard
        observer.say(text)
        observer.spin(
            _PATIENCE_S, lambda: observer.state.heard != heard and not observer.state.busy
        )

    def wait_for_question(self) -> bool:
        observer = self.observer
        observer.spin(
            _PATIENCE_S,
            lambda: (
                not observer.state.busy and observer.state.state != DialogState.AWAITING_POINTING
            ),
        )
        return bool(observer.state.state == DialogState.CONFIRMING)

    def answer(self, target: Box, tries: int = 3) -> Any:
        """Say no until `target` is shown, then yes. Returns the correction, or None."""
        observer, before = self.observer, len(self.observer.messages("correction"))
        for _ in range(tries):
            if not self.wait_for_question():
                break
            if roi_box(observer.state.roi).iou(target) <= 0.5:
                self.say("no")
                continue
            self.say("yes")
            if observer.spin(2, lambda: len(observer.messages("correction")) > before):
                return observer.messages("correction")[-1]
            break
        self.say("stop")
        return None
