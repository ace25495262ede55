"""The page in Chromium, served by the real node. This process plays the rest of the graph."""

import json
import socket
import time
from importlib.resources import files
from itertools import count, islice

import cv2
import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header, String, UInt32
from std_srvs.srv import Trigger

from mmec import msg, srv
from mmec.console.access import Access
from mmec.console.server import Console
from mmec.console.settings import ConsoleSettings
from mmec.drawing import close_up
from mmec.geometry import Box
from mmec.media.sources import frames
from mmec.nodes.common.convert import image_message, jpeg_message, roi_message, time_message
from support.browser import DESKTOP, LANDSCAPE, PORTRAIT, Browser
from support.relay import Relay
from support.stand_in import eventually, standing_in

TOKEN = "a-token-for-the-tests"
MARKUP = '<img src=x onerror="document.title=1"> a/b?#ü'
PICTURE = next(islice(frames(files("mmec") / "assets" / "demo" / "bag"), 39, None)).image
TOY, MUG, BOWL = 1, 2, (1 << 63) + 1  # The last is more than JavaScript's numbers hold.
THINGS = {
    TOY: ("the purple toy", Box(438, 259, 497, 346)),
    MUG: ("the red mug", Box(263, 326, 303, 368)),
    BOWL: ("the blue bowl", Box(320, 305, 374, 339)),
}
NODES = ["camera", "correction", "dialog", "laser", "recorder", "reference", "regions"]
TOPICS = {
    "camera/image_raw": Image,
    "dialog/state": msg.DialogState,
    "dialog/candidate": CompressedImage,
    "laser/state": msg.LaserState,
    "objects": msg.Objects,
    "pointing": msg.Pointing,
    "reference": msg.Reference,
    "recorder/cases": UInt32,
} | dict.fromkeys(["reference/steps", "command", "speech", "unresolved"], String)


class Robot:
    """After a no it asks about the mug, and after a yes it listens again."""

    def __init__(self, graph):
        self.graph, self.calls = graph, graph.calls
        self.names, self.question, self._ids = ["forky", MARKUP], 0, count(1 << 60)
        self.plugged, self.beam_on, self.points = True, False, False
        graph.offer(TOPICS)
        graph.serve(srv.Answer, "dialog/answer", self._answer)
        graph.serve(srv.Select, "dialog/select", lambda request: {"accepted": request.id != MUG})
        graph.serve(Trigger, "laser/off", lambda _: {"success": True})
        graph.serve(srv.Forget, "reference/forget", lambda r: self.names.remove(r.name) or {})
        graph.create_service(srv.ListObjects, "reference/list", self._list)
        graph.create_subscription(String, "utterance", lambda m: self.calls.append(m.data), 10)
        graph.create_timer(0.2, self._tick)

    def say(self, topic, text):
        self.graph.publish(topic, String(data=text))

    def see(self, scores=()):
        objects = []
        for number, (description, box) in THINGS.items():
            mask = np.zeros((box.height, box.width), np.uint8)
            cv2.ellipse(mask, ((box.width / 2, box.height / 2), mask.shape[::-1], 0), 255, -1)
            each = msg.Object(id=number, description=description, roi=roi_message(box))
            each.score = dict(scores).get(number, 0.0)
            each.mask = CompressedImage(format="png", data=cv2.imencode(".png", mask)[1].tobytes())
            objects.append(each)
        self.graph.publish("objects", msg.Objects(width=640, height=480, objects=objects))

    def ask(self, thing=TOY, refused=(), with_picture=True):
        self.question = next(self._ids)
        self._header, self._box = Header(stamp=time_message(time.time())), THINGS[thing][1]
        state = msg.DialogState(state=3, id=self.question, label="forky", object_id=thing)
        state.refused, state.picture_stamp = refused, self._header.stamp
        self.graph.publish("dialog/state", state)
        if with_picture:
            self.display()

    def display(self):
        picture = jpeg_message(self._header, close_up(PICTURE, self._box))
        self.graph.publish("dialog/candidate", picture)

    def listen(self):
        self.question = 0
        self.graph.publish("dialog/state", msg.DialogState(state=1))

    def _answer(self, request):
        if accepted := request.id == self.question:
            self.say("speech", "Okay.")
            self.listen() if request.yes else self.ask(MUG, [TOY])
        return {"accepted": accepted}

    def _list(self, _, response):
        crop = jpeg_message(Header(), THINGS[TOY][1].cut(PICTURE))
        response.objects = [msg.LearnedObject(name=name, crop=crop) for name in self.names]
        return response

    def _tick(self):
        if self.plugged:
            self.graph.publish("camera/image_raw", image_message(Header(), PICTURE))
        laser = msg.LaserState(head="sim", watching=True, beam_on=self.beam_on)
        self.graph.publish("laser/state", laser)
        gesture = msg.Gesture(tip=[307.0, 221.0], ray=[0.89, 0.45], spread=0.1)
        self.graph.publish("pointing", msg.Pointing(gesture=[gesture], hold_id=int(self.points)))


@pytest.fixture(scope="module")
def browser():
    with Browser() as browser:
        yield browser


@pytest.fixture(scope="module")
def served(browser):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with standing_in() as graph, Relay(port) as relay:
        robot = Robot(graph)
        robot.start_console = lambda: graph.start("console", console_port=port, console_token=TOKEN)
        robot.console, robot.relay = robot.start_console(), relay
        eventually(graph.is_heard)
        yield robot


@pytest.fixture
def robot(served, browser):
    served.calls.clear()
    served.graph.faults = dict.fromkeys(NODES, "")
    served.plugged, served.beam_on, served.points, served.relay.cut = True, False, False, None
    served.listen()
    served.see()
    browser.resize(*DESKTOP)
    if browser.current_url != (url := f"{served.relay.url}#{TOKEN}"):
        browser.open(url)
    browser.execute_script("document.activeElement.blur(); scrollTo(0, 0); text.value = ''")
    browser.shows("#status", "Listening")
    browser.shows("#objects", "forky")
    eventually(lambda: is_live(browser))
    return served


def is_live(browser):
    return not browser.each("#view.blank")


def can_answer(browser):
    return browser.each("#question button", "e.ariaDisabled") == ["false", "false"]


def drawn(browser, kind="object"):
    return [int(each) for each in browser.each(f"#overlay .{kind}", "e.dataset.id")]


def reason(robot, command, word):
    step = {"type": "name", "word": word, "meaning": word, "probabilities": [0.2, 0.8]}
    robot.say("reference/steps", json.dumps({"expression": command, "steps": [step]}))


def test_it_shows_the_robot_and_loads_nothing_from_outside(robot, browser):
    for topic in "command", "speech", "unresolved":
        robot.say(topic, MARKUP)
    reason(robot, MARKUP, MARKUP)
    for selector in "#steps", "#conversation .robot", "#conversation .note", "#objects":
        browser.shows(selector, MARKUP)
    eventually(lambda: browser.each("#objects img", "e.naturalWidth") == [59, 59])
    loaded = browser.execute_script("return performance.getEntries().map((e) => e.name)")
    assert all(name.startswith(robot.relay.url) for name in loaded if name.startswith("http"))
    assert browser.title == "mmec console" and not browser.get_log("browser")
    browser.find("#objects li:last-child button").click()
    browser.switch_to.alert.accept()
    eventually(lambda: browser.text("#objects").split() == ["forky", "Forget"])


def test_it_shows_how_likely_each_object_is_and_a_tap_points(robot, browser):
    robot.points = True
    robot.see({TOY: 0.7, BOWL: 0.2})
    eventually(lambda: drawn(browser, "likely") == [TOY, BOWL] and browser.each("#overlay .ray"))
    assert browser.each("#overlay text") == ["the purple toy 70%", "the blue bowl 20%"]
    assert browser.each("#in-view button") == [
        "the purple toy70%",
        "the red mug",
        "the blue bowl20%",
    ]
    for pixel in (600, 50), (347, 322), (500, 300):  # Nothing, the bowl, and just beside the toy.
        browser.drag(pixel, pixel)
    browser.shows("#conversation", "Tapped the purple toy")
    browser.find("#in-view li:nth-child(2) button").send_keys(Keys.ENTER)
    browser.shows("#problem", "no longer in view")
    assert [call.id for call in robot.calls] == [BOWL, TOY, MUG]
    assert "Tapped the red mug" not in browser.text("#conversation")


def test_a_command_marks_its_object_and_an_older_commands_reasoning_goes(robot, browser):
    robot.say("command", "point at the mug")
    found = msg.Reference(command="point at the mug", objects=[msg.Object(id=MUG)])
    robot.graph.publish("reference", found)
    reason(robot, "point at the mug", "mug")
    eventually(lambda: drawn(browser, "marked") == [MUG])
    browser.shows("#steps", "mug")
    robot.graph.publish("dialog/candidate", jpeg_message(Header(), THINGS[MUG][1].cut(PICTURE)))
    eventually(browser.find("#candidate").is_displayed)
    assert browser.text("#asked") == "There it is." and not can_answer(browser)
    found.objects[0].id, found.header.stamp = 99, time_message(time.time())  # Not yet on `objects`.
    found.roi = roi_message(Box(5, 5, 50, 60))
    robot.graph.publish("reference", found)
    eventually(lambda: browser.each("#overlay rect.marked", "e.width.baseVal.value") == [45])
    robot.say("command", "go home")
    eventually(lambda: not browser.each("#overlay .marked") and not browser.text("#steps"))
    browser.shows("#asked", "No question.")
    reason(robot, "no, the red one", "red")
    browser.shows("#steps", "red")
    reason(robot, "point at the mug", "mug")  # It comes late.
    eventually(lambda: not browser.text("#steps"))


def test_letters_are_text_wherever_the_focus_is(robot, browser):
    robot.ask()
    eventually(lambda: can_answer(browser))
    question = robot.question
    browser.find("#say button").click()
    browser.press("no, the yellow one", Keys.ENTER)
    eventually(lambda: robot.calls)
    ActionChains(browser).key_down(Keys.ALT).send_keys("y").key_up(Keys.ALT).perform()
    browser.shows("#status", "Listening")
    browser.press(Keys.ESCAPE)
    eventually(lambda: len(robot.calls) == 3)
    yes = srv.Answer.Request(id=question, yes=True)
    assert robot.calls == ["no, the yellow one", yes, Trigger.Request()]
    assert browser.each("#text", "e.value") == [""]


def test_a_double_click_refuses_once(robot, browser):
    robot.ask()
    eventually(lambda: can_answer(browser))
    question, place = robot.question, browser.place("#no")
    # The page clicks, so that a busy machine cannot stretch the gaps: at once, and just after the
    # next candidate has appeared.
    browser.execute_async_script("""const done = arguments[0];
        no.focus(); no.click(); no.click();
        candidate.addEventListener("load", () => setTimeout(() => done(no.click()), 200))""")
    eventually(lambda: can_answer(browser))
    assert robot.calls == [srv.Answer.Request(id=question, yes=False)]
    assert (drawn(browser), drawn(browser, "marked")) == ([MUG, BOWL], [MUG])
    assert browser.each("#in-view .refused") == ["the purple toyrefused"]
    assert browser.each("#conversation p")[-2:] == ["No", "Okay."]
    assert browser.switch_to.active_element == browser.find("#no")
    robot.question = 0
    browser.find("#no").click()
    browser.shows("#problem", "no longer open")
    assert browser.place("#no") == place


def test_pictures_resume_after_a_cut_and_no_question_is_answered_unseen(robot, browser):
    robot.relay.cut = b"/picture/"
    eventually(lambda: not is_live(browser))
    robot.relay.cut, robot.relay.cuts = b"/picture/candidate", 0
    robot.ask()
    eventually(lambda: is_live(browser) and robot.relay.cuts > 1)
    browser.find("#yes").click()
    robot.relay.cut = None
    eventually(lambda: can_answer(browser))
    robot.ask(MUG, with_picture=False)
    browser.shows("#described", "mug")
    time.sleep(0.7)
    assert not can_answer(browser) and not browser.find("#candidate").is_displayed()
    robot.display()
    eventually(browser.find("#candidate").is_displayed)
    assert not robot.calls


@pytest.mark.parametrize("screen", [PORTRAIT, LANDSCAPE, DESKTOP], ids=str)
def test_the_question_comes_into_view_and_laser_off_stays_put(robot, browser, screen):
    browser.resize(*screen)
    browser.execute_script("scrollTo(0, 9999)")
    place = browser.place("#laser-off")
    robot.beam_on = robot.points = True
    robot.graph.faults["laser"] = "The head does not answer. " * 9
    robot.graph.publish("recorder/cases", UInt32(data=3))
    robot.see({TOY: 0.7, BOWL: 0.2})
    robot.ask()
    for text in "Beam on", "Recording (3)", "does not answer", "Confirming":
        browser.shows("header", text)
    question = browser.place("#question")
    assert browser.place("header")["bottom"] <= question["top"] < question["bottom"] <= screen[1]
    assert browser.place("#laser-off") == place and place["right"] <= screen[0]
    assert browser.execute_script("return document.documentElement.scrollWidth") <= screen[0]


def test_the_header_says_what_is_wrong_and_that_words_were_missed(robot, browser):
    browser.resize(*PORTRAIT)
    robot.ask()
    robot.plugged = False
    del robot.graph.faults["dialog"]
    browser.shows("header", "Fault Not running: dialog.")
    browser.find("#text").send_keys("hello", Keys.ENTER)
    browser.shows("#conversation", "The robot missed that")
    assert browser.text("#asked") == "No question."
    robot.listen()
    robot.graph.faults |= {"dialog": "", "camera": "It was unplugged."}
    browser.shows("header", "Fault No picture from the camera. It was unplugged.")
    browser.find("#text").send_keys("hello", Keys.ENTER)
    browser.shows("#conversation", "may have missed that. No picture")
    eventually(lambda: not is_live(browser))


def knows_nothing(browser):
    lists = browser.each("#details [data-empty]", "e.textContent + e.dataset.empty")
    return lists == ["Not known."] * 4 and not is_live(browser) and not browser.text("#badges")


def test_nothing_stale_while_the_console_is_down_and_all_resumes_after(robot, browser):
    robot.ask()
    browser.shows("#status", "Confirming")
    robot.console.kill()
    browser.shows("header", "Disconnected No connection")
    eventually(lambda: knows_nothing(browser))
    assert browser.text("#asked") == "No question."
    robot.console = robot.start_console()
    eventually(lambda: is_live(browser) and can_answer(browser), 60)


def test_without_the_token_it_says_so_and_keeps_what_was_typed(robot, browser):
    browser.open(robot.relay.url)
    browser.shows("header", "token")
    browser.find("#text").send_keys("hello", Keys.ENTER)
    browser.shows("#problem", "token")
    assert browser.each("#text", "e.value") == ["hello"]
    assert knows_nothing(browser) and not robot.calls


def test_a_phone_stays_in_when_the_console_starts_again(browser, tmp_path, monkeypatch):
    class Listening:
        def state(self):
            return {"status": {"state": 1, "trouble": ""}}

        def picture(self, _):
            return None

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    port = 0
    for _ in range(2):
        # It listens on loopback, and admits whom it would admit on the network.
        console = Console(ConsoleSettings(console_port=port), Listening())
        console.access = Access(ConsoleSettings(console_address="0.0.0.0"))
        if not port:
            browser.open(console.url)
        port = console.server_port
        browser.shows("#status", "Listening")
        console.close()
        browser.shows("#status", "Disconnected")
