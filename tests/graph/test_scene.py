"""The scene and the action `ask` in the running graph. The test is the laser too."""

import time

import cv2
import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from mmec.action import Ask
from mmec.msg import DialogState, Objects, Reference
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import roi_box, roi_message, seconds, time_message
from mmec.srv import PointLaser, Select
from mmec.testing.scripted_person import CORRECTION, ScriptedPerson
from support.table import BOXES, box_of, picture, turned

TOY = "toy figure"


@pytest.fixture(scope="module")
def graph():
    nodes = "pointing regions correction reference dialog"
    with observed(private_graph({"source": "topic", "nodes": nodes, "learn": "false"})) as client:
        client.dots = []

        def light(request, response):
            client.dots.append((request.x, request.y))
            response.lit = True
            return response

        client.create_service(PointLaser, "laser/point", light)
        client.create_service(Trigger, "laser/off", lambda _, response: response)
        client.record(String, "unresolved")
        client.choices = client.create_publisher(Reference, "robot_choice", 1)
        client.ask = ActionClient(client, Ask, "ask")
        person = ScriptedPerson(client, picture())
        with person.camera(10):
            client.wait_until_listening()
            yield person


@pytest.fixture
def person(graph):
    show(graph, picture())
    graph.say("cancel")
    graph.observer.log.clear()
    return graph


def show(person, image, for_s=0.6):
    person.show = lambda: image
    person.observer.spin(for_s)


def turn(person, image, turn_deg):
    for step in np.linspace(0, turn_deg, 6)[1:]:
        show(person, turned(image, step), 0.15)
    person.observer.spin(0.6)


def choose(person, command, box=None, stamp_s=0.0):
    choice = Reference(header=Header(stamp=time_message(stamp_s)), command=command)
    choice.roi = roi_message(box) if box else choice.roi
    person.observer.choices.publish(choice)
    person.observer.spin(0.2)


def correct(person, image):
    show(person, image, 0)
    person.say(CORRECTION)
    assert person.wait_for_question()
    return roi_box(person.observer.state.roi)


def done(client, future):
    assert client.spin(120, future.done)
    return future.result()


def test_the_dot_and_the_correction_follow_a_turn(person):
    client = person.observer
    choose(person, "bring me forky")
    correct(person, picture(TOY))
    turn(person, picture(), 10)
    yes_s = time.time()
    correction = person.answer(BOXES[TOY], tries=1)
    assert roi_box(correction.roi).iou(box_of(TOY, 10)) > 0.7
    assert seconds(correction.header.stamp) > yes_s - 3 and correction.learned_as == ""
    [meant] = correction.objects
    mask = cv2.imdecode(np.array(meant.mask.data), cv2.IMREAD_GRAYSCALE)
    assert mask.shape == (meant.roi.height, meant.roi.width) and 0.2 < (mask > 0).mean() < 0.9

    choose(person, "bring me woody")
    show(person, picture())
    assert correct(person, picture("bowl")).iou(BOXES["bowl"]) > 0.5
    turn(person, picture(), -10)
    person.say("no")
    assert person.wait_for_question()
    assert roi_box(client.state.roi).contains(client.dots[-1])
    assert any(box_of(name, -10).contains(client.dots[-1]) for name in BOXES if name != "bowl")


def test_what_has_gone_by_the_yes_is_not_published_and_its_picture_goes_too(person):
    client = person.observer
    choose(person, "bring me forky")
    assert correct(person, picture(TOY)).iou(BOXES[TOY]) > 0.7
    show(person, picture(without=TOY), 1.5)
    person.say("yes")
    client.record(CompressedImage, "dialog/candidate", LATCHED)
    assert client.spin(
        30, lambda: client.messages("unresolved") and client.messages("dialog/candidate")
    )
    assert "gone" in client.messages("speech")[-1].data and not client.messages("correction")
    assert not client.messages("dialog/candidate")[-1].data


def test_the_robots_choice_is_taken_from_the_frame_of_its_stamp(person):
    seen_s = time.time() - 0.2
    turn(person, picture(), 7)
    choose(person, "bring me forky", BOXES["bowl"], seen_s)
    offered = [correct(person, turned(picture(TOY), 7))]
    while len(offered) < 4 and (person.say("no") or person.observer.state.id):
        offered.append(roi_box(person.observer.state.roi))
    assert offered[0].iou(box_of(TOY, 7)) > 0.7
    assert all(box.iou(box_of("bowl", 7)) < 0.3 for box in offered)


def test_objects_keep_their_ids_and_a_tap_chooses_one(person):
    client = person.observer
    client.record(Objects, "objects", LATCHED)
    client.record(MarkerArray, "objects/markers", LATCHED)

    def mug(turn_deg):
        objects = [each for scene in client.messages("objects")[-1:] for each in scene.objects]
        fits = [each for each in objects if roi_box(each.roi).iou(box_of("mug", turn_deg)) > 0.6]
        return next((each for each in fits if "red" in each.description), None)

    assert client.spin(120, lambda: mug(0))
    before = mug(0).id
    turn(person, picture(), 8)
    assert client.spin(30, lambda: mug(8)) and mug(8).id == before
    kinds = {marker.type for marker in client.messages("objects/markers")[-1].markers}
    assert Marker.TEXT_VIEW_FACING in kinds

    select = client.create_client(Select, "dialog/select")
    assert client.spin(30, select.service_is_ready)
    assert not done(client, select.call_async(Select.Request(id=1))).accepted
    choose(person, "bring me forky")
    assert done(client, select.call_async(Select.Request(id=before))).accepted
    person.say(CORRECTION)
    assert person.answer(box_of("mug", 8), tries=1).objects[0].id == before
    for subscription in [each for each in client.subscriptions if "objects" in each.topic_name]:
        client.destroy_subscription(subscription)


def test_ask_finds_times_out_turns_a_second_goal_away_and_can_be_cancelled(person):
    client, feedback = person.observer, []
    assert client.spin(30, client.ask.server_is_ready)

    def send(**fields):
        return done(client, client.ask.send_goal_async(Ask.Goal(**fields), feedback.append))

    def result(handle):
        return done(client, handle.get_result_async())

    found = result(send(phrase="the red mug", confirm=False))
    assert (found.status, found.result.outcome) == (GoalStatus.STATUS_SUCCEEDED, Ask.Result.FOUND)
    assert roi_box(found.result.objects[0].roi).iou(BOXES["mug"]) > 0.6
    assert result(send(phrase="the banana")).result.outcome == Ask.Result.NOT_FOUND
    assert result(send(timeout_s=0.5)).result.outcome == Ask.Result.TIMED_OUT
    first = send(prompt="What shall I fetch?")
    assert client.spin(
        30, lambda: feedback[-1].feedback.state.state == DialogState.AWAITING_POINTING
    )
    second = result(send(phrase="the bowl")).result
    assert second.outcome == Ask.Result.ABORTED and "Another" in second.reason
    done(client, first.cancel_goal_async())
    assert result(first).status == GoalStatus.STATUS_CANCELED


def test_a_goal_outlasts_the_regions_node(person):
    client = person.observer
    handle = done(client, client.ask.send_goal_async(Ask.Goal(phrase="the bowl", timeout_s=300.0)))
    assert client.spin(120, lambda: client.state.state == DialogState.CONFIRMING)
    client.processes.running["regions"].kill()
    result = handle.get_result_async()
    while not client.spin(1, result.done):
        if client.state.id and not client.state.busy:
            person.say("yes")
    assert roi_box(result.result().result.objects[0].roi).iou(BOXES["bowl"]) > 0.6
