"""The dialog's `Robot`, on ROS topics and services."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from geometry_msgs.msg import PointStamped
from rclpy.client import Client
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import String
from std_srvs.srv import Trigger

from mmec.correction.meaning import Act, Meaning, Resolution
from mmec.dialog.robot import Question, Sample
from mmec.drawing import close_up, draw
from mmec.geometry import Image
from mmec.media.encodings import decode_image
from mmec.msg import Correction, Regions
from mmec.nodes.base import LATCHED
from mmec.nodes.convert import image_message, jpeg_message, roi_message
from mmec.nodes.domain_messages import gesture_of
from mmec.srv import PointLaser, Resolve, Understand

TEXT_DEPTH = 1000
"""Queue length for utterances and commands, so that a burst loses none."""
_MAX_UNANSWERED = 16


@dataclass(frozen=True, eq=False)
class RegionsSample(Sample):
    message: Regions

    @cached_property
    def image(self) -> Image:
        return decode_image(self.message.image)


class RosRobot:
    """`after_reply` runs whenever a service's reply has been handed to the dialog."""

    def __init__(self, node: Node, after_reply: Callable[[], None]) -> None:
        self._log = node.get_logger()
        self._after_reply = after_reply
        self._speech = node.create_publisher(String, "speech", 50)
        self._command = node.create_publisher(String, "command", TEXT_DEPTH)
        self._correction = node.create_publisher(Correction, "correction", 50)
        self._candidate = node.create_publisher(CompressedImage, "dialog/candidate", LATCHED)
        self._debug = node.create_publisher(ImageMessage, "debug_image", 1)
        self._understand = node.create_client(Understand, "correction/understand")
        self._resolve = node.create_client(Resolve, "correction/resolve")
        self._point = node.create_client(PointLaser, "laser/point")
        self._off = node.create_client(Trigger, "laser/off")
        self._unanswered: dict[Future, Client] = {}

    def ready(self) -> bool:
        clients = (self._understand, self._resolve, self._point, self._off)
        return all(client.service_is_ready() for client in clients)

    def say(self, text: str) -> None:
        self._speech.publish(String(data=text))

    def command(self, text: str) -> None:
        self._command.publish(String(data=text))

    def understand(
        self, u1: str | None, u2: str, confirming: bool, done: Callable[[Meaning | None], None]
    ) -> None:
        request = Understand.Request(u1=u1 or "", u2=u2, confirming=confirming)
        self._call(self._understand, request, done, lambda r: Meaning(Act(r.act), r.label or None))

    def resolve(
        self, u1: str, u2: str, sample: Sample, done: Callable[[Resolution | None], None]
    ) -> None:
        frame = _own(sample).message
        regions = Regions(regions=frame.regions, width=frame.width, height=frame.height)
        request = Resolve.Request(u1=u1, u2=u2, regions=regions)
        self._call(self._resolve, request, done, lambda r: Resolution(r.label, tuple(r.scores)))

    def light(self, question: Question, done: Callable[[str | None], None]) -> None:
        x, y = question.candidates[0].region.anchor
        request = PointLaser.Request(header=_own(question.sample).message.header, x=x, y=y)
        self._call(self._point, request, done, lambda reply: reply.reason)

    def unlight(self) -> None:
        self._call(self._off, Trigger.Request(), lambda _: None, lambda _: None)

    def display(self, question: Question) -> None:
        sample = _own(question.sample)
        header, boxes = sample.message.header, [each.box for each in question.candidates]
        self._candidate.publish(jpeg_message(header, close_up(sample.image, boxes[0])))
        if self._debug.get_subscription_count():
            picture = draw(sample.image, gesture_of(sample.message.gesture), boxes, chosen=0)
            self._debug.publish(image_message(header, picture))

    def publish(self, confirmed: Question) -> None:
        sample, candidate = _own(confirmed.sample), confirmed.candidates[0]
        header = sample.message.header
        region = sample.message.regions[sample.regions.index(candidate.region)]
        message = Correction(
            header=header,
            label=confirmed.label,
            command=confirmed.command,
            utterance=confirmed.utterance,
            roi=roi_message(candidate.box),
            crop=jpeg_message(header, candidate.box.cut(sample.image)),
            confidence=candidate.score,
            tries=min(confirmed.tries, 255),
            has_point=region.has_point,
            point=PointStamped(header=header, point=region.point),
        )
        self._correction.publish(message)

    def _call(
        self, client: Client, request: Any, done: Callable[[Any], None], read: Callable[[Any], Any]
    ) -> None:
        if not client.service_is_ready():
            done(None)
            return

        def replied(future: Future) -> None:
            self._unanswered.pop(future, None)
            reply = future.result()
            if error := getattr(reply, "error", ""):
                self._log.warning(error)
            done(None if error else read(reply))
            self._after_reply()

        future = client.call_async(request)
        future.add_done_callback(replied)
        self._unanswered[future] = client
        if len(self._unanswered) > _MAX_UNANSWERED:  # A node that died never replies.
            oldest = next(iter(self._unanswered))
            self._unanswered.pop(oldest).remove_pending_request(oldest)


def _own(sample: Sample) -> RegionsSample:
    assert isinstance(sample, RegionsSample)
    return sample
