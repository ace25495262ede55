"""The page in Chromium, served by the real node. This process plays the rest of the graph."""

import json
import socket

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from mmec import msg, srv
from mmec.nodes.common.base import LATCHED
from mmec.nodes.common.convert import jpeg_message
from mmec.testing.laser_bench import clutter
from mmec.testing.laser_stage import staged
from support.browser import chromium, resize

TOKEN = "a-token-for-the-tests"
MARKUP = '<img src=x onerror="document.title=1"> a/b?#ü'
SCENE = clutter()


class Page:
    def __init__(self, stage, browser):
        self.stage, self.browser = stage, browser
        self.calls, self.names, self._publishers = [], ["forky", MARKUP], {}
        self._serve(srv.Answer, "dialog/answer", lambda request: {"accepted": request.id == 7})
        self._serve(Trigger, "laser/off", lambda _: {"success": True})
        self._serve(srv.Forget, "reference/forget", lambda r: self.names.remove(r.name) or {})
        stage.create_service(srv.ListObjects, "reference/list", self._list)
        stage.create_subscription(String, "utterance", lambda m: self.calls.append(m.data), 10)

    def _serve(self, kind, name, fields):
        def respond(request, _):
            self.calls.append(request)
            return kind.Response(**fields(request))

        self.stage.create_service(kind, name, respond)

    def _list(self, _, response):
        crop = jpeg_message(Header(), SCENE[:40, :40])
        response.objects = [msg.LearnedObject(name=name, crop=crop) for name in self.names]
        return response

    def publish(self, topic, message):
        if topic not in self._publishers:
            self._publishers[topic] = self.stage.create_publisher(type(message), topic, LATCHED)
            self.stage.expect(self._publishers[topic].get_subscription_count)
        self._publishers[topic].publish(message)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def expect(self, until):
        assert any(self.stage.run(0.1) or until() for _ in range(300))

    def shows(self, selector, text):
        self.expect(lambda: text in self.find(selector).text)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def ask(self, question_id):
        self.publish("dialog/candidate", jpeg_message(Header(), SCENE[:90, :120]))
        self.publish(
            "dialog/state", msg.DialogState(state=3, id=question_id, label=f"{question_id}")
        )
        self.shows("#asked", str(question_id))
        self.expect(self.find("#yes").is_enabled)


@pytest.fixture(scope="module")
def served():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with chromium() as browser, staged(lambda: SCENE) as stage:
        page = Page(stage, browser)
        page.url = f"http://127.0.0.1:{port}/"
        page.node = stage.start("console", console_port=port, console_token=TOKEN)
        stage.expect(lambda: stage.count_publishers("/diagnostics"))
        yield page


@pytest.fixture
def page(served):
    served.calls.clear()
    resize(served.browser, 1200, 800)
    served.expect(lambda: served.stage.count_clients("/laser/off") > 1)
    served.browser.get("about:blank")
    served.browser.get(f"{served.url}#{TOKEN}")
    served.shows("#health", "console")
    return served


def test_it_shows_the_robot_and_loads_nothing_from_outside(page):
    step = {"type": "name", "word": "mug", "meaning": MARKUP, "probabilities": [0.2, 0.8]}
    page.publish("reference/steps", String(data=json.dumps({"steps": [step]})))
    page.publish("speech", String(data=MARKUP))
    for selector in "#steps", "#conversation", "#objects":
        page.shows(selector, MARKUP)
    page.expect(lambda: page.find("#live").get_property("naturalWidth") == 640)
    page.expect(page.find("#objects li:last-child img").is_displayed)
    loaded = page.browser.execute_script("return performance.getEntries().map((e) => e.name)")
    assert all(name.startswith(page.url) for name in loaded if name.startswith("http"))
    assert page.browser.title == "mmec console" and not page.browser.get_log("browser")


def test_a_whole_correction_by_keyboard(page):
    page.ask(7)
    page.press(Keys.TAB * 5, "no, you", Keys.ENTER)  # Past Laser off, Yes, No and the log.
    page.shows("#conversation", "no, you")
    page.press(Keys.ESCAPE, Keys.TAB)
    page.expect(lambda: len(page.calls) == 2)
    page.press("y")
    page.expect(lambda: len(page.calls) == 3)
    assert page.calls == ["no, you", Trigger.Request(), srv.Answer.Request(id=7, yes=True)]
    page.publish("dialog/state", msg.DialogState(state=1))
    page.shows("#status", "Listening")
    assert not page.find("#question").is_displayed()


def test_on_a_phone(page):
    resize(page.browser, 360, 700)
    page.ask(8)
    assert page.browser.execute_script("return document.documentElement.scrollWidth") == 360
    page.find("#no").click()
    page.shows("#problem", "no longer open")
    page.shows("#objects", MARKUP)
    page.find("#objects li:last-child button").click()
    page.browser.switch_to.alert.accept()
    page.expect(lambda: page.find("#objects").text.split() == ["forky", "Forget"])
    assert (
        page.browser.execute_script(
            "return document.getElementById('laser-off').getBoundingClientRect().top"
        )
        >= 0
    )
    page.names.append(MARKUP)


def test_without_the_token_it_says_so_and_keeps_what_was_typed(page):
    page.browser.get("about:blank")
    page.browser.get(page.url)
    page.shows("#problem", "token")
    page.find("#text").send_keys("hello", Keys.ENTER)
    page.expect(lambda: page.find("#text").get_property("value") == "hello")
    assert not page.find("#live").is_displayed() and not page.calls
    page.browser.get("about:blank")
    page.browser.get_log("browser")
