"""The system's Chromium, headless, with no way off this machine."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By

from support.stand_in import eventually

DESKTOP, PORTRAIT, LANDSCAPE = (1280, 900), (360, 700), (700, 340)


class Browser(webdriver.Chrome):
    def __init__(self):
        if not (shutil.which("chromium") and shutil.which("chromedriver")):
            pytest.skip("chromium and chromium-driver are not installed")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("--headless=new", "--no-sandbox", "--disable-gpu", "--no-proxy-server"):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        super().__init__(options, webdriver.ChromeService(shutil.which("chromedriver")))

    def open(self, url):
        self.get("about:blank")
        self.get_log("browser")
        self.get(url)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 760}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def find(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression="e.textContent"):
        """What a JavaScript expression gives for each element `e` that matches, at one moment."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.execute_script(script, selector)

    def text(self, selector):
        return " ".join(self.each(selector, "e.innerText"))

    def shows(self, selector, text):
        eventually(lambda: text in self.text(selector))

    def place(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def press(self, *keys):
        ActionChains(self).send_keys(*keys).perform()

    def drag(self, start, end):
        """From one pixel of the camera's picture to another; a click if they are the same."""
        script = """const p = new DOMPoint(...arguments[0]).matrixTransform(overlay.getScreenCTM());
            return [Math.round(p.x), Math.round(p.y)]"""
        first, last = (self.execute_script(script, pixel) for pixel in (start, end))
        actions = ActionBuilder(self, duration=0)
        actions.pointer_action.move_to_location(*first).pointer_down()
        actions.pointer_action.move_to_location(*last).pointer_up()
        actions.perform()
