"""The `reference` node: it grounds expressions, and owns the store."""

import json
import os
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String
from std_srvs.srv import Trigger

from mmec.errors import INTERRUPTED, InputError, MmecError
from mmec.geometry import Box
from mmec.jsonl import parse_text
from mmec.media.encodings import decode_image
from mmec.memory.looks import LookEncoder
from mmec.memory.memory import Memory
from mmec.memory.store import Store, user_store
from mmec.msg import LearnedObject, Regions
from mmec.nodes.adapters.frame_service import RemoteFrames
from mmec.nodes.adapters.remote_vision import RemoteVision, remote_embedding
from mmec.nodes.common.base import LATCHED, ModelNode, reporting, run
from mmec.nodes.common.convert import jpeg_message, roi_box
from mmec.nodes.common.domain_messages import picture_of, region_message, region_of, regions_message
from mmec.nodes.common.parameters import declare
from mmec.reference import step_panels, teaching
from mmec.reference.grounder import Grounder
from mmec.reference.grounding import Grounding
from mmec.reference.inventory import Inventory
from mmec.reference.picture import Sight
from mmec.reference.reasoning.oracle import Scene
from mmec.reference.settings import ReferenceSettings
from mmec.regions.region import Region
from mmec.runtime.settings import RuntimeSettings
from mmec.srv import Forget, Ground, ListObjects, Name, Parse, Teach

_NICENESS = 5  # Tracking, the laser and understanding come first.
_THREADS = 4  # For slow services, quick ones, replies, and the rest.


class ReferenceNode(ModelNode):
    """Grounding, naming and teaching take turns. The other services answer at once."""

    def __init__(self) -> None:
        super().__init__("reference")
        self._settings = declare(self, ReferenceSettings)
        self._runtime = declare(self, RuntimeSettings)
        self._interrupted, self._interruptible = threading.Event(), False
        self._vision = RemoteVision(self, self._check)
        self._frames, self._embed = (
            RemoteFrames(self, self._check),
            remote_embedding(self, self._check),
        )
        self._steps = self.create_publisher(String, "reference/steps", LATCHED)
        self._picture = self.create_publisher(CompressedImage, "reference/picture", 1)
        self._slow = MutuallyExclusiveCallbackGroup()
        self._offered: list[Any] = []

    def load(self) -> None:
        settings, path = self._settings, user_store(self._settings.store)
        memory = Memory(Store(path), LookEncoder(settings.look_model, self._runtime))
        grounder = Grounder(settings, self._runtime, lru_cache(1024)(self._embed))
        memory.encoder.warm_up()
        self._loaded_ns = time.time_ns()
        self._parts: Any = grounder, memory, Inventory(self._vision, memory.encoder)
        services: list[tuple[type, str, Callable[[Any, Any], None]]] = [
            (Parse, "parse", self._parse),
            (Trigger, "interrupt", self._interrupt),
            (ListObjects, "list", self._list),
            (Forget, "forget", self._forget),
            (Teach, "teach", self._teach),
            (Name, "name", self._name),
            (Ground, "ground", self._ground),
        ]
        for kind, name, handle in services:
            group = self._slow if kind in (Teach, Name, Ground) else None
            service = self.create_service(
                kind, f"reference/{name}", reporting(handle), callback_group=group
            )
            self._offered.append(service)

    def unload(self) -> None:
        while self._offered:
            self.destroy_service(self._offered.pop())
        self._parts = None

    def _parse(self, request: Any, response: Any) -> None:
        grounder, memory, _ = self._parts
        for name, value in asdict(grounder.parsed(request.text, memory.names())).items():
            setattr(response, name, value)

    def _interrupt(self, _: Any, response: Any) -> None:
        self._interrupted.set()
        response.success = True

    def _check(self) -> None:
        if self._interruptible and self._interrupted.is_set():
            raise MmecError(INTERRUPTED)

    def _ground(self, request: Any, response: Any) -> None:
        self._interrupted.clear()
        self._interruptible = request.interruptible
        if request.place and request.scene:
            raise InputError("A place is found in the camera's view, not in a given scene.")
        if request.place:
            self._place(request, response)
            return
        if request.scene:
            scene = parse_text(request.scene, Scene, "The scene")
            grounding = self._parts[0].in_scene(request.expression, scene)
            response.ids = [str(grounding.objects[index]) for index, _ in grounding.candidates]
        else:
            grounding, response.found = self._in_view(request)
            response.count = min(grounding.count(len(response.found.regions)), 255)
        response.scores = [score for _, score in grounding.candidates]
        response.phrase, response.ambiguous = grounding.expression.phrase, grounding.ambiguous
        response.json = json.dumps({"expression": request.expression} | grounding.as_json())
        self._steps.publish(String(data=response.json))

    def _place(self, request: Any, response: Any) -> None:
        grounder, memory, inventory = self._parts
        words, sight = request.expression, self._sight(request)
        sight, spot = grounder.find_place(words, sight, inventory, memory)
        response.found, response.phrase = regions_message(sight.frame, [], picture=False), words
        if spot:
            region = Region(Box(*spot.pixel, *spot.pixel), spot.pixel, point=spot.point)
            response.has_place, response.place = True, region_message(region)

    def _sight(self, request: Any) -> Sight:
        pointed = [region_of(region) for region in request.pointed]
        return Sight(*self._frames.with_hold(request.hold_id), pointed, list(request.excluded))

    def _in_view(self, request: Any) -> tuple[Grounding, Regions]:
        grounder, memory, inventory = self._parts
        sight = self._sight(request)
        grounding, sight, regions = grounder.find(request.expression, sight, inventory, memory)
        found = regions_message(sight.frame, regions, sight.gesture)
        found.hold_id = request.hold_id
        if self._picture.get_subscription_count():
            self._picture.publish(
                jpeg_message(found.header, step_panels.of_picture(grounding, sight))
            )
        return grounding, found

    def _name(self, request: Any, response: Any) -> None:
        self._interruptible = False
        grounder, memory, inventory = self._parts
        sight = Sight(picture_of(request.scene), regions=[*map(region_of, request.scene.regions)])
        response.text = grounder.describe(sight, list(request.ids), inventory, memory)

    def _teach(self, request: Any, _: Any) -> None:
        self._interruptible = False
        image, boxes = decode_image(request.image), [*map(roi_box, [request.roi, *request.refused])]
        hold = self._frames.with_hold(request.hold_id)[1] if request.hold_id else []
        more = [frame.image for frame, _ in hold]
        teaching.teach(self._parts[1], self._vision, request.name, image, boxes, more)

    def _list(self, request: Any, response: Any) -> None:
        memory = self._parts[1]
        response.revision = str((self._loaded_ns, *memory.store.revision()))
        for entry in memory.entries() if request.known != response.revision else ():
            crop = CompressedImage(format="webp", data=memory.newest_crop(entry.name))
            response.objects.append(LearnedObject(**asdict(entry), crop=crop))

    def _forget(self, request: Any, response: Any) -> None:
        response.forgotten = teaching.forget(self._parts[1], None if request.last else request.name)


def main() -> None:
    os.nice(_NICENESS)
    run(lambda: ReferenceNode().start(), lambda: MultiThreadedExecutor(_THREADS))


if __name__ == "__main__":
    main()
