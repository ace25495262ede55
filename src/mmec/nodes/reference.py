"""The `reference` node: it grounds expressions, and owns the scene's objects and the store."""

import json
import os
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String
from std_srvs.srv import Trigger

from mmec.errors import INTERRUPTED, InputError, MmecError
from mmec.jsonl import parse_text
from mmec.media.encodings import decode_image
from mmec.memory.looks import LookEncoder, crop_file
from mmec.memory.memory import Memory
from mmec.memory.names import checked_key
from mmec.memory.store import Store, user_store
from mmec.msg import LearnedObject, Regions
from mmec.nodes.adapters.remote_vision import RemoteVision
from mmec.nodes.common.base import LATCHED, ModelNode, reporting, run
from mmec.nodes.common.convert import jpeg_message, roi_box
from mmec.nodes.common.domain_messages import gesture_message, region_message, region_of
from mmec.nodes.common.parameters import declare
from mmec.reference import step_panels
from mmec.reference.grounder import Grounder, as_regions
from mmec.reference.grounding import Grounding
from mmec.reference.inventory import Inventory
from mmec.reference.reasoning.oracle import Scene
from mmec.reference.settings import ReferenceSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.srv import Forget, Ground, ListObjects, Parse, Teach

_NICENESS = 5  # Tracking, the laser and understanding come first.
_THREADS = 4  # For slow services, quick ones, replies, and the rest.


class ReferenceNode(ModelNode):
    """Grounding and teaching take turns. The other services answer at once, whatever those do."""

    def __init__(self) -> None:
        super().__init__("reference")
        self._settings = declare(self, ReferenceSettings)
        self._runtime = declare(self, RuntimeSettings)
        self._interrupted, self._interruptible = threading.Event(), False
        self._vision = RemoteVision(self, self._check)
        self._steps = self.create_publisher(String, "reference/steps", LATCHED)
        self._picture = self.create_publisher(CompressedImage, "reference/picture", 1)
        self._slow = MutuallyExclusiveCallbackGroup()
        self._offered: list[Any] = []

    def load(self) -> None:
        settings, path = self._settings, user_store(self._settings.store)
        memory = Memory(Store(path), LookEncoder(settings.look_model, self._runtime))
        grounder = Grounder(settings, self._runtime, lru_cache(1024)(self._vision.embed))
        memory.encoder.warm_up()
        self._loaded_ns = time.time_ns()
        self._parts: Any = grounder, memory, Inventory(self._vision, memory.encoder)
        services: list[tuple[type, str, Callable[[Any, Any], None]]] = [
            (Parse, "parse", self._parse),
            (Trigger, "interrupt", self._interrupt),
            (ListObjects, "list", self._list),
            (Forget, "forget", self._forget),
            (Teach, "teach", self._teach),
            (Ground, "ground", self._ground),
        ]
        for kind, name, handle in services:
            group = self._slow if kind in (Teach, Ground) else None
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
        names = memory.names()
        expression = grounder.parser.parse(request.text, names)
        response.refers, response.deictic = expression.refers(names), expression.is_deictic
        response.points_at_anchor = expression.points_at_anchor

    def _interrupt(self, _: Any, response: Any) -> None:
        self._interrupted.set()
        response.success = True

    def _check(self) -> None:
        if self._interruptible and self._interrupted.is_set():
            raise MmecError(INTERRUPTED)

    def _ground(self, request: Any, response: Any) -> None:
        self._interrupted.clear()
        self._interruptible = request.interruptible
        if request.scene:
            scene = parse_text(request.scene, Scene, "The scene")
            grounding = self._parts[0].in_scene(request.expression, scene)
            response.ids = [str(grounding.objects[index]) for index, _ in grounding.candidates]
        else:
            grounding, response.found = self._in_view(request)
        response.scores = [score for _, score in grounding.candidates]
        response.phrase, response.ambiguous = grounding.expression.phrase, grounding.ambiguous
        response.json = json.dumps({"expression": request.expression} | grounding.as_json())
        self._steps.publish(String(data=response.json))

    def _in_view(self, request: Any) -> tuple[Grounding, Regions]:
        grounder, memory, inventory = self._parts
        expression = grounder.parser.parse(request.expression, memory.names())
        sight, header = self._vision.look(request.hold_id)
        sight = replace(sight, regions=[region_of(region) for region in request.pointed])
        grounding, things = grounder.in_picture(expression, sight, inventory, memory)
        frame = sight.frame
        found = Regions(
            header=header, hold_id=request.hold_id, image=jpeg_message(header, frame.image)
        )
        found.width, found.height = frame.size
        found.regions = [
            region_message(each, frame.locate(each.anchor))
            for each in as_regions(grounding, things)
        ]
        if sight.gesture:
            found.gesture = gesture_message(sight.gesture)
        if self._picture.get_subscription_count():
            self._picture.publish(jpeg_message(header, step_panels.of_picture(grounding, sight)))
        return grounding, found

    def _teach(self, request: Any, response: Any) -> None:
        self._interruptible = False
        checked_key(request.name)
        image, boxes = decode_image(request.image), map(roi_box, [request.roi, *request.refused])
        if not (request.roi.width and request.roi.height):
            raise InputError("The object's roi is empty.")
        taught, *refused = self._vision.outline(image, list(boxes))
        hold = self._vision.look(request.hold_id)[0].hold if request.hold_id else []
        # The camera and the object stand still in a hold, so one outline serves all its frames.
        images = [*(frame.image for frame, _ in hold if frame.image.shape == image.shape), image]
        crops = [crop_file(each, taught) for each in images]
        self._parts[1].teach(request.name, crops, [crop_file(image, each) for each in refused])

    def _list(self, request: Any, response: Any) -> None:
        memory = self._parts[1]
        response.revision = str((self._loaded_ns, *memory.store.revision()))
        for entry in memory.entries() if request.known != response.revision else ():
            crop = CompressedImage(format="webp", data=memory.newest_crop(entry.name))
            response.objects.append(LearnedObject(**asdict(entry), crop=crop))

    def _forget(self, request: Any, _: Any) -> None:
        self._parts[1].forget(request.name)


def main() -> None:
    os.nice(_NICENESS)
    run(lambda: ReferenceNode().start(), lambda: MultiThreadedExecutor(_THREADS))


if __name__ == "__main__":
    main()
