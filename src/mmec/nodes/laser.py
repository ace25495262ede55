"""The laser node: turns the head to a pixel, and lights it if nobody is in the way."""

import math
import time
from collections import deque
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from mmec import msg
from mmec.geometry import Box
from mmec.laser.head import CONNECTING, Head
from mmec.laser.heads import real_head
from mmec.laser.order import Order
from mmec.laser.pointer import Pointer
from mmec.laser.safety import Reason
from mmec.laser.settings import LaserSettings, SimSettings
from mmec.laser.sim import SimHead
from mmec.laser.watch import Word
from mmec.media.stream import Frame
from mmec.nodes.adapters.deferred_service import Respond, deferred_service
from mmec.nodes.adapters.laser_joints import connect_joints, publish_joints
from mmec.nodes.adapters.sim_view import SIM_TOPIC
from mmec.nodes.common.base import LATCHED, STEADY, run
from mmec.nodes.common.camera_input import CameraInput
from mmec.nodes.common.convert import roi_box, roi_message, seconds, time_message
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.srv import PointLaser

_BUSY_TICK_NS, _IDLE_TICK_NS = 10_000_000, 50_000_000
_HEARTBEAT_S = 0.4
_CONNECT_S = 3.0


class LaserNode(Node):
    """Everything runs on one thread, so if any of it hangs, the keep-alives stop too."""

    def __init__(self) -> None:
        super().__init__("laser")
        self._settings = declare(self, LaserSettings)
        self._frames: deque[tuple[Frame, float, float]] = deque(maxlen=4)
        self._state = msg.LaserState(head=self._settings.head, ready=True, watching=True)
        self._started_s = time.monotonic()
        self._published_s = -math.inf
        self._sim: SimHead | None = None
        self._pointer: Pointer | None = None
        self._states = self.create_publisher(msg.LaserState, "laser/state", LATCHED)
        self._order = Order()
        deferred_service(self, PointLaser, "laser/point", self._point)
        deferred_service(self, Trigger, "laser/calibrate", self._calibrate)
        deferred_service(self, Trigger, "laser/off", self._off)
        self._timer = self.create_timer(_IDLE_TICK_NS / 1e9, self._tick, clock=STEADY)
        if self._settings.head != "none":
            self._pointer = Pointer(self._head(), self._settings)
            self.create_subscription(msg.People, "people", self._people, 5)
            CameraInput(self, self._frame, depth=False)

    def destroy_node(self) -> None:
        if self._pointer:
            self._pointer.close()
            if self._state.beam_on:
                self._state.beam_on = False
                self._states.publish(self._state)
        super().destroy_node()

    def _head(self) -> Head:
        settings = self._settings
        if settings.head == "joints":
            return real_head(settings, connect_joints(self, settings))
        if settings.head == "sim":
            self._sim = SimHead(settings, declare(self, SimSettings))
            self._truths = self.create_publisher(msg.SimHead, SIM_TOPIC, 1)
        head = Head(self._sim, self._sim) if self._sim else real_head(settings)
        publish_joints(self, head.mount)
        return head

    def _frame(self, frame: Frame) -> None:
        self._frames.append((frame, time.monotonic(), time.time() - frame.stamp_s))

    def _take_frames(self, pointer: Pointer) -> None:
        while self._frames:
            pointer.lock.see(*self._frames.popleft())

    def _people(self, people: msg.People) -> None:
        if self._pointer:
            boxes = [roi_box(roi) for roi in people.boxes]
            self._take_frames(self._pointer)
            word = Word(seconds(people.header.stamp), boxes, seconds(people.still_since))
            self._pointer.lock.note_people(word, time.monotonic())
            self._tick()

    def _point(self, request: Any, sent_s: float, respond: Respond) -> None:
        if not self._pointer:
            respond()
        elif not self._order.admits_request(sent_s, time.monotonic()):
            respond(reason=str(Reason.CANCELLED))
        else:
            stamp_s, pixel = seconds(request.header.stamp), (request.x, request.y)
            self._pointer.point(stamp_s, pixel, lambda lit, why: respond(lit=lit, reason=why))
            self._tick()

    def _calibrate(self, _: Any, sent_s: float, respond: Respond) -> None:
        if not self._pointer:
            respond(message="there is no head to calibrate")
        elif not self._order.admits_request(sent_s, time.monotonic()):
            respond(message=str(Reason.CANCELLED))
        else:
            self._pointer.calibrate(lambda done, text: respond(success=done, message=text))
            self._tick()

    def _off(self, _: Any, sent_s: float, respond: Respond) -> None:
        if self._pointer and self._order.admits_off(sent_s, time.monotonic()):
            self._pointer.off()
            self._tick()
        respond(success=True)

    def _tick(self) -> None:
        state = self._state
        if pointer := self._pointer:
            clock = self.get_clock()
            pointer.lock.simulated_time = clock.ros_time_is_active
            pointer.lock.note_clock(clock.now().nanoseconds, time.monotonic())
            self._take_frames(pointer)
            pointer.tick(time.monotonic())
            self._timer.timer_period_ns = _BUSY_TICK_NS if pointer.busy else _IDLE_TICK_NS
            state = self._describe(pointer)
        if self._sim:
            view, dot = self._sim.truth
            truth = msg.SimHead(view=view.ravel(), fov=math.radians(self._settings.fov_deg))
            if dot is not None:
                truth.beam_on, truth.dot = True, dot
            self._truths.publish(truth)
        self._publish(state)

    def _describe(self, pointer: Pointer) -> msg.LaserState:
        lock, needs = pointer.lock, pointer.needs
        return msg.LaserState(
            header=self._state.header,
            head=self._settings.head,
            ready=not any(device.fault for device in lock.head.devices),
            fault=pointer.fault,
            beam_on=lock.lit,
            reason=pointer.reason,
            pan=lock.head.mount.pose.pan,
            tilt=lock.head.mount.pose.tilt,
            wants_people=needs.wants_people,
            watching=needs.watching,
            still=needs.still_since is not None,
            still_since=time_message(needs.still_since or 0.0),
            dot=roi_message(needs.dot or Box(0, 0, 0, 0)),
        )

    def _publish(self, state: msg.LaserState) -> None:
        now = time.monotonic()
        # The dialog starts on the first state, so that waits for a head that is about to work.
        starting = CONNECTING in state.fault or not state.watching
        if self._published_s < 0 and starting and now - self._started_s < _CONNECT_S:
            return
        if state.fault and state.fault != self._state.fault:
            self.get_logger().error(state.fault)
        health(self).fault("head", state.fault)
        if state.reason and state.reason != self._state.reason:
            self.get_logger().info(f"No beam: {state.reason}.")
        if state != self._state or now - self._published_s > _HEARTBEAT_S:
            state.header.stamp = self.get_clock().now().to_msg()
            self._states.publish(state)
            self._state, self._published_s = state, now


def main() -> None:
    run(LaserNode)


if __name__ == "__main__":
    main()
