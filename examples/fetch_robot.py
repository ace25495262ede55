"""A fetch robot as a behaviour tree. It asks mmec which object is wanted, says what it chose, lets
the person correct that, and prints what it would grasp.

    python examples/fetch_robot.py "the fork"
"""

import argparse
import json
import sys
import time

import rclpy
from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence
from py_trees.decorators import Timeout
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from mmec.action import Ask
from mmec.msg import Correction, DialogState, Reference


class Robot(Node):
    """`target` is the object to fetch, and `seen` the header of the image that showed it."""

    def __init__(self):
        super().__init__("fetch_robot")
        self.target = self.seen = None
        self.confirmed = False
        self.dialog = DialogState()
        self.ask = ActionClient(self, Ask, "ask")
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.choice = self.create_publisher(Reference, "robot_choice", latched)
        self.speech = self.create_publisher(String, "speech", 10)
        self.create_subscription(DialogState, "dialog/state", self._on_state, latched)
        self.create_subscription(Correction, "correction", self._on_correction, 10)

    def _on_state(self, state):
        self.dialog = state

    def _on_correction(self, correction):
        if self.target:
            self.target, self.seen, self.confirmed = correction.objects[0], correction.header, True


class Step(Behaviour):
    def __init__(self, robot):
        super().__init__(type(self).__name__)
        self.robot = robot


class WaitForMmec(Step):
    def update(self):
        robot = self.robot
        ready = robot.dialog.state == DialogState.LISTENING and robot.ask.server_is_ready()
        return Status.SUCCESS if ready and robot.choice.get_subscription_count() else Status.RUNNING


class AskWhich(Step):
    def __init__(self, robot, goal):
        super().__init__(robot)
        self._goal = goal

    def initialise(self):
        self._sent, self._result = self.robot.ask.send_goal_async(self._goal), None

    def update(self):
        if self._sent.done() and not self._result:
            self._result = self._sent.result().get_result_async()
        if not (self._result and self._result.done()):
            return Status.RUNNING
        result = self._result.result().result
        if result.outcome != Ask.Result.FOUND:
            self.robot.get_logger().warning(result.reason)
            return Status.FAILURE
        self.robot.target, self.robot.seen = result.objects[0], result.header
        return Status.SUCCESS

    def terminate(self, new_status):
        if new_status == Status.INVALID and self.status == Status.RUNNING and self._sent.done():
            self._sent.result().cancel_goal_async()


class Announce(Step):
    """With `robot_choice`, "no, this one" corrects this command, although nobody spoke it."""

    def __init__(self, robot, phrase):
        super().__init__(robot)
        self._phrase = phrase

    def update(self):
        robot, command = self.robot, f"fetch {self._phrase or 'that'}"
        robot.choice.publish(Reference(header=robot.seen, command=command, roi=robot.target.roi))
        robot.speech.publish(String(data=f"I will fetch {robot.target.description or 'that'}."))
        return Status.SUCCESS


class Approach(Step):
    """Your robot drives here. This one lets the time pass, and stands still while mmec asks."""

    def __init__(self, robot, duration_s):
        super().__init__(robot)
        self._duration_s = duration_s

    def initialise(self):
        self._left_s, self._ticked_s = self._duration_s, time.monotonic()

    def update(self):
        before_s, self._ticked_s = self._ticked_s, time.monotonic()
        if self.robot.dialog.state == DialogState.LISTENING and not self.robot.dialog.busy:
            self._left_s -= self._ticked_s - before_s
        return Status.SUCCESS if self.robot.confirmed or self._left_s <= 0 else Status.RUNNING


class Grasp(Step):
    """Your robot hands the pose and the size, or the mask, to its grasp planner here."""

    def update(self):
        target = self.robot.target
        roi, at, turn, size = target.roi, target.pose.position, target.pose.orientation, target.size
        x, y = roi.x_offset, roi.y_offset
        report = {"grasp": target.description, "box": [x, y, x + roi.width, y + roi.height]}
        if target.has_pose:
            report["frame"] = self.robot.seen.frame_id
            report["centre"] = [round(each, 3) for each in (at.x, at.y, at.z)]
            report["orientation"] = [round(each, 3) for each in (turn.x, turn.y, turn.z, turn.w)]
            report["size"] = [round(each, 3) for each in (size.x, size.y, size.z)]
        print(json.dumps(report), flush=True)
        return Status.SUCCESS


def fetch(robot, phrase, approach_s):
    goals = [Ask.Goal(phrase=phrase, confirm=False)] if phrase else []
    goals.append(Ask.Goal(prompt="Please point at what I should fetch."))
    # A goal is lost if the dialog node dies, so the tree keeps a time of its own.
    asks = [Timeout("In time", AskWhich(robot, goal), duration=120) for goal in goals]
    which = Selector("Which", memory=True, children=asks)
    steps = [WaitForMmec(robot), which, Announce(robot, phrase), Approach(robot, approach_s)]
    return Sequence("Fetch", memory=True, children=[*steps, Grasp(robot)])


def main():
    parser = argparse.ArgumentParser(description="Ask which object to fetch, and take corrections.")
    parser.add_argument("phrase", nargs="?", default="", help="what to fetch, if that is known")
    parser.add_argument("--approach", type=float, default=10, help="seconds that it drives for")
    rclpy.init()
    args = parser.parse_args(rclpy.utilities.remove_ros_args()[1:])
    robot = Robot()
    tree = fetch(robot, args.phrase, args.approach)
    robot.create_timer(0.1, tree.tick_once)
    while tree.status not in (Status.SUCCESS, Status.FAILURE):
        rclpy.spin_once(robot)
    robot.destroy_node()
    rclpy.shutdown()
    return int(tree.status == Status.FAILURE)


if __name__ == "__main__":
    sys.exit(main())
