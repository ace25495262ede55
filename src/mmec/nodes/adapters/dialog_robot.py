"""The dialog's `Robot`, on ROS topics and services."""

from collections.abc import Callable, Sequence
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
from mmec.dialog.robot import Found, Parsed, Question, Sample
from mmec.drawing import close_up, draw
from mmec.errors import INTERRUPTED
from mmec.geometry import Box, Image
from mmec.media.encodings import decode_image
from mmec.msg import Correction, Reference, Regions
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import image_message, jpeg_message, roi_message
from mmec.nodes.common.domain_messages import gesture_of, region_of
from mmec.regions.region import Region
from mmec.srv import Ground, Parse, PointLaser, Resolve, Teach, Understand

TEXT_DEPTH = 1000
"""Queue length for utterances and commands, so that a burst loses none."""
_MAX_UNANSWERED = 16


@dataclass(frozen=True, eq=False)
class RegionsSample(Sample):
    message: Regions

    @classmethod
    def of(cls, message: Regions) -> "RegionsSample":
        return cls([region_of(region) for region in message.regions], message)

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
        self._reference = node.create_publisher(Reference, "reference", 50)
        self._parse = node.create_client(Parse, "reference/parse")
        self._ground = node.create_client(Ground, "reference/ground")
        self._interrupt = node.create_client(Trigger, "reference/interrupt")
        self._teach = node.create_client(Teach, "reference/teach")
        self._unanswered: dict[Future, Client] = {}

    def missing(self) -> list[str]:
        """The services that the dialog needs and that nobody offers."""
        clients = (self._understand, self._resolve, self._point, self._off, self._ground)
        return [client.srv_name for client in clients if not client.service_is_ready()]

    def listeners(self) -> int:
        """How many subscribers would get a line that is said now."""
        return int(self._speech.get_subscription_count())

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

    def parse(self, text: str, done: Callable[[Parsed | None], None]) -> None:
        request = Parse.Request(text=text)
        self._call(
            self._parse, request, done, lambda r: Parsed(r.refers, r.deictic, r.points_at_anchor)
        )

    def ground(
        self,
        text: str,
        hold_id: int | None,
        pointed: Sample | None,
        done: Callable[[Found | None], None],
    ) -> None:
        request = Ground.Request(expression=text, hold_id=hold_id or 0)
        request.pointed = _own(pointed).message.regions if pointed else []
        request.interruptible = True
        self._call(
            self._ground,
            request,
            done,
            lambda r: Found(r.phrase, RegionsSample.of(r.found), r.ambiguous),
        )

    def interrupt(self) -> None:
        self._call(self._interrupt, Trigger.Request(), lambda _: None, lambda _: None)

    def refer(self, command: str, found: Found) -> None:
        frame = _own(found.sample).message
        best = frame.regions[0]
        message = Reference(header=frame.header, command=command, phrase=found.phrase, roi=best.roi)
        message.score, message.has_point = best.prior, best.has_point
        message.point = PointStamped(header=frame.header, point=best.point)
        self._reference.publish(message)

    def learn(
        self, confirmed: Question, refused: Sequence[Box], done: Callable[[bool | None], None]
    ) -> None:
        frame = _own(confirmed.sample).message
        request = Teach.Request(name=confirmed.label, image=frame.image, hold_id=frame.hold_id)
        request.roi = roi_message(confirmed.candidates[0].box)
        request.refused = [roi_message(box) for box in refused]
        self._call(self._teach, request, done, lambda _: True)

    def light(self, sample: Sample, region: Region, done: Callable[[str | None], None]) -> None:
        x, y = region.anchor
        request = PointLaser.Request(header=_own(sample).message.header, x=x, y=y)
        self._call(self._point, request, done, lambda reply: reply.reason)

    def unlight(self) -> None:
        self._call(self._off, Trigger.Request(), lambda _: None, lambda _: None)

    def display(self, sample: Sample, boxes: Sequence[Box]) -> None:
        sample = _own(sample)
        header, gesture = sample.message.header, sample.message.gesture
        self._candidate.publish(jpeg_message(header, close_up(sample.image, boxes[0])))
        if self._debug.get_subscription_count():
            picture = draw(
                sample.image, gesture_of(gesture) if gesture.score else None, boxes, chosen=0
            )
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
            detection_id=region.detection_id,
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
            error = getattr(reply, "error", "")
            if error and error != INTERRUPTED:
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
