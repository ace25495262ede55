"""The dialog's `Robot`, on ROS topics and services."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.client import Client
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from mmec.correction.meaning import Act, Meaning, Resolution
from mmec.dialog.robot import Beam, Done, Found, Parsed, Query, Question, Sample
from mmec.errors import INTERRUPTED
from mmec.geometry import Box
from mmec.msg import Regions
from mmec.nodes.adapters.dialog_topics import DialogTopics, RegionsSample, own
from mmec.nodes.common.base import HOLDS, OF_A_HOLD
from mmec.nodes.common.convert import roi_message, seconds, time_message
from mmec.nodes.common.domain_messages import region_message, region_of
from mmec.regions.region import Region
from mmec.scene.objects import Presence
from mmec.space.surfaces import Spot
from mmec.srv import (
    Forget,
    Ground,
    Locate,
    Name,
    Outline,
    Parse,
    PointLaser,
    Resolve,
    Teach,
    Understand,
)

_MAX_UNANSWERED = 16
_SAMPLES = 3


class RosRobot(DialogTopics):
    """`after_reply` runs whenever a service's reply, or a hold's regions, have come."""

    def __init__(self, node: Node, target_frame: str, after_reply: Callable[[], None]) -> None:
        super().__init__(node, target_frame)
        self._log = node.get_logger()
        self._after_reply = after_reply
        self._understand = node.create_client(Understand, "correction/understand")
        self._resolve = node.create_client(Resolve, "correction/resolve")
        self._point = node.create_client(PointLaser, "laser/point")
        self._off = node.create_client(Trigger, "laser/off")
        self._locate = node.create_client(Locate, "regions/locate")
        self._outline = node.create_client(Outline, "regions/outline")
        self._parse = node.create_client(Parse, "reference/parse")
        self._ground = node.create_client(Ground, "reference/ground")
        self._name = node.create_client(Name, "reference/name")
        self._interrupt = node.create_client(Trigger, "reference/interrupt")
        self._teach = node.create_client(Teach, "reference/teach")
        self._forget = node.create_client(Forget, "reference/forget")
        self._unanswered: dict[Future, tuple[Client, Done[Any]]] = {}
        self._holds: dict[int, dict[float, Sample]] = {}
        node.create_subscription(Regions, "regions", self._on_regions, OF_A_HOLD)

    def missing(self) -> list[str]:
        """The services that the dialog needs and that nobody offers. Calls to those fail now."""
        clients = (
            self._understand,
            self._resolve,
            self._point,
            self._off,
            self._locate,
            self._ground,
        )
        for future, (client, _) in list(self._unanswered.items()):
            if not client.service_is_ready():
                self._give_up(future)
        return [client.srv_name for client in clients if not client.service_is_ready()]

    def understand(self, u1: str | None, u2: str, confirming: bool, done: Done[Meaning]) -> None:
        request = Understand.Request(u1=u1 or "", u2=u2, confirming=confirming)
        self._call(self._understand, request, done, _meaning)

    def parse(self, text: str, done: Done[Parsed]) -> None:
        self._call(self._parse, Parse.Request(text=text), done, _parsed)

    def describe(self, sample: Sample, ids: Sequence[int], done: Done[str]) -> None:
        request = Name.Request(scene=own(sample).message, ids=list(ids))
        self._call(self._name, request, done, lambda reply: reply.text)

    def pointed_at(self, hold_id: int) -> list[Sample]:
        return list(self._holds.get(hold_id, {}).values())[-_SAMPLES:]

    def resolve(self, u1: str, u2: str, sample: Sample, done: Done[Resolution]) -> None:
        frame = own(sample).message
        regions = Regions(regions=frame.regions, width=frame.width, height=frame.height)
        request = Resolve.Request(u1=u1, u2=u2, regions=regions)
        self._call(self._resolve, request, done, lambda r: Resolution(r.label, tuple(r.scores)))

    def ground(self, query: Query, done: Done[Found]) -> None:
        request = Ground.Request(expression=query.text, hold_id=query.hold_id, interruptible=True)
        request.pointed = (
            [region_message(each) for each in query.pointed.regions] if query.pointed else []
        )
        request.excluded, request.place = list(query.excluded), query.place
        self._call(self._ground, request, done, _found)

    def interrupt(self) -> None:
        self._call(self._interrupt, Trigger.Request(), lambda _: None, lambda _: None)

    def identify(self, box: Box, stamp_s: float | None, done: Done[int]) -> None:
        request = Outline.Request(kind=Outline.Request.CHOSEN, boxes=[roi_message(box)])
        request.stamp = time_message(stamp_s or 0)
        self._call(self._outline, request, done, lambda r: r.regions[0].id if r.regions else None)

    def locate(
        self,
        ids: Sequence[int],
        done: Done[Sample],
        within: Sample | None = None,
        survey: bool = False,
        exact: bool = False,
    ) -> None:
        stamp = own(within).message.header.stamp if within else Time()
        request = Locate.Request(ids=list(ids), stamp=stamp, survey=survey, exact=exact)
        self._call(
            self._locate, request, done, lambda r: RegionsSample.of(r.found, Presence(r.presence))
        )

    def light(self, sample: Sample, region: Region, done: Done[Beam]) -> None:
        x, y = own(sample).mount.own_pixel(region.anchor)
        request = PointLaser.Request(header=own(sample).message.header, x=float(x), y=float(y))
        self._call(self._point, request, done, lambda reply: Beam(reply.lit, reply.reason))

    def unlight(self) -> None:
        self._call(self._off, Trigger.Request(), lambda _: None, lambda _: None)

    def learn(
        self, name: str, confirmed: Question, refused: Sequence[Region], done: Done[bool]
    ) -> None:
        image = own(confirmed.sample).message.image
        request = Teach.Request(name=name, image=image, hold_id=confirmed.hold_id)
        request.roi = roi_message(confirmed.region.box)
        request.refused = [roi_message(each.box) for each in refused]
        self._call(self._teach, request, done, lambda _: True)

    def forget(self, name: str | None, done: Done[str]) -> None:
        request = Forget.Request(name=name or "", last=name is None)
        self._call(self._forget, request, done, lambda reply: reply.forgotten)

    def _on_regions(self, message: Regions) -> None:
        """A restarted regions node sends a hold's frames again, with the ids of its new scene."""
        samples = self._holds.pop(message.hold_id, {})
        samples[seconds(message.header.stamp)] = RegionsSample.of(message)
        self._holds = dict(list(self._holds.items())[-HOLDS:]) | {message.hold_id: samples}
        self._after_reply()

    def _call(
        self, client: Client, request: Any, done: Done[Any], read: Callable[[Any], Any]
    ) -> None:
        if not client.service_is_ready():
            done(None)
            return

        def replied(future: Future) -> None:
            if not self._unanswered.pop(future, None):
                return
            reply = future.result()
            error = getattr(reply, "error", "")
            if error and error != INTERRUPTED:
                self._log.warning(error)
            done(None if error else read(reply))
            self._after_reply()

        future = client.call_async(request)
        future.add_done_callback(replied)
        self._unanswered[future] = client, done
        if len(self._unanswered) > _MAX_UNANSWERED:  # A node that died never replies.
            self._give_up(next(iter(self._unanswered)))

    def _give_up(self, future: Future) -> None:
        client, done = self._unanswered.pop(future)
        client.remove_pending_request(future)
        done(None)


def _parsed(reply: Parse.Response) -> Parsed:
    return Parsed(reply.refers, reply.deictic, reply.points_at_anchor, reply.gestures, reply.place)


def _found(reply: Ground.Response) -> Found:
    place = region_of(reply.place)
    spot = Spot(place.anchor, place.point) if reply.has_place else None
    sample = RegionsSample.of(reply.found)
    return Found(reply.phrase, sample, reply.ambiguous, max(reply.count, 1), spot)


def _meaning(reply: Understand.Response) -> Meaning:
    """A node that stands in for `correction` may give only the act and the label."""
    fields = json.loads(reply.meaning or "{}") or {"act": reply.act, "label": reply.label or None}
    return Meaning(**fields | {"act": Act(fields["act"])})
