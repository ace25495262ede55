"""What the dialog publishes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import String

from mmec.dialog.robot import Belief, Found, Question, Sample
from mmec.drawing import close_up, draw
from mmec.geometry import Image
from mmec.media.encodings import decode_image
from mmec.media.mount import Mount
from mmec.msg import Correction, Object, Objects, Place, Reference, Regions
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import image_message, jpeg_message, mount_of
from mmec.nodes.common.domain_messages import gesture_of, region_of
from mmec.nodes.common.results import TargetFrame, Viewpoint
from mmec.pointing.gesture import Gesture
from mmec.regions.region import Region
from mmec.scene.objects import Presence

TEXT_DEPTH = 1000
"""Queue length for utterances and commands, so that a burst loses none."""


@dataclass(frozen=True, eq=False, kw_only=True)
class RegionsSample(Sample):
    message: Regions

    @classmethod
    def of(cls, message: Regions, presence: Presence = Presence.SEEN) -> "RegionsSample":
        return cls([region_of(region) for region in message.regions], presence, message=message)

    @cached_property
    def image(self) -> Image:
        return decode_image(self.message.image)

    @cached_property
    def mount(self) -> Mount:
        return mount_of(self.message.camera_info)


class DialogTopics:
    def __init__(self, node: Node, target_frame: str) -> None:
        self.target = TargetFrame(node, target_frame)
        self._speech = node.create_publisher(String, "speech", 50)
        self._command = node.create_publisher(String, "command", TEXT_DEPTH)
        self._unresolved = node.create_publisher(String, "unresolved", TEXT_DEPTH)
        self._correction = node.create_publisher(Correction, "correction", 50)
        self._reference = node.create_publisher(Reference, "reference", 50)
        self._not_found = node.create_publisher(Reference, "reference/not_found", 50)
        self._place = node.create_publisher(Place, "place", 50)
        self._candidate = node.create_publisher(CompressedImage, "dialog/candidate", LATCHED)
        self._belief = node.create_publisher(Objects, "dialog/belief", LATCHED)
        self._debug = node.create_publisher(ImageMessage, "debug_image", 1)
        self._gesture: Gesture | None = None
        self._displaying = False

    def listeners(self) -> int:
        """How many subscribers would get a line that is said now."""
        return int(self._speech.get_subscription_count())

    def say(self, text: str) -> None:
        self._speech.publish(String(data=text))

    def command(self, text: str) -> None:
        self._command.publish(String(data=text))

    def unresolved(self, text: str) -> None:
        self._unresolved.publish(String(data=text))

    def display(
        self, sample: Sample | None, regions: Sequence[Region] = (), count: int = 1
    ) -> None:
        displayed, self._displaying = self._displaying, sample is not None
        if not sample:
            if displayed:
                self._candidate.publish(CompressedImage())
            return
        sample, boxes = own(sample), [each.box for each in regions]
        header = sample.message.header
        self._candidate.publish(jpeg_message(header, close_up(sample.image, *boxes[:count])))
        if self._debug.get_subscription_count():
            picture = draw(sample.image, self._gesture, boxes, chosen=0)
            self._debug.publish(image_message(header, picture))

    def believe(self, belief: Belief | None) -> None:
        candidates = belief.candidates() if belief else []
        objects = [Object(id=each.region.id, score=float(each.score)) for each in candidates]
        self._belief.publish(Objects(objects=objects))
        gesture = own(belief.samples[0]).message.gesture if belief else None
        self._gesture = gesture_of(gesture) if gesture and gesture.score else None

    def refer(self, command: str, found: Found) -> None:
        sample, regions = own(found.sample), found.meant
        message = Reference(header=sample.message.header, command=command, phrase=found.phrase)
        if not regions:
            self._not_found.publish(message)
            return

        def publish(viewpoint: Viewpoint) -> None:
            objects = [viewpoint.object(each, each.prior) for each in regions]
            fields = viewpoint.point_fields(regions[0].point)
            fields |= {"roi": objects[0].roi, "score": objects[0].score, "objects": objects}
            self._reference.publish(Reference(command=command, phrase=found.phrase, **fields))

        self.target.when_known(sample.message.header, sample.mount, publish)

    def place(self, command: str, found: Found) -> None:
        sample, spot = own(found.sample), found.spot
        assert spot
        pixel = [float(each) for each in sample.mount.own_pixel(spot.pixel)]

        def publish(viewpoint: Viewpoint) -> None:
            fields = viewpoint.point_fields(spot.point)
            self._place.publish(Place(command=command, phrase=found.phrase, pixel=pixel, **fields))

        self.target.when_known(sample.message.header, sample.mount, publish)

    def publish(self, confirmed: Question, learned_as: str) -> None:
        sample, region = own(confirmed.sample), confirmed.region

        def publish(viewpoint: Viewpoint) -> None:
            objects = [viewpoint.object(each, confirmed.score) for each in confirmed.regions]
            crop = sample.mount.own_picture(region.box.cut(sample.image))
            message = Correction(
                label=confirmed.label,
                command=confirmed.command,
                utterance=confirmed.utterance,
                roi=objects[0].roi,
                crop=jpeg_message(sample.message.header, crop),
                confidence=float(confirmed.score),
                tries=min(confirmed.tries, 255),
                detection_id=region.detection_id,
                objects=objects,
                learned_as=learned_as,
                **viewpoint.point_fields(region.point),
            )
            self._correction.publish(message)

        self.target.when_known(sample.message.header, sample.mount, publish)


def own(sample: Sample) -> RegionsSample:
    assert isinstance(sample, RegionsSample)
    return sample
