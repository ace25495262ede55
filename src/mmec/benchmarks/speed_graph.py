"""The live graph's speed, size and losses, seen from outside."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import cv2
import numpy as np
import psutil

from mmec.benchmarks.speed import Row, demo_case, key_image, noisy, spread, typical, vga_frames
from mmec.benchmarks.speed_baselines import Stock, StockOwl, mediapipe_s
from mmec.errors import MmecError
from mmec.evaluation.cases import Case
from mmec.geometry import Image
from mmec.media.sources import frames
from mmec.msg import HoldSample, Pointing
from mmec.nodes.adapters.graph_client import GraphClient, observed, private_graph
from mmec.nodes.common.convert import seconds
from mmec.pointing.settings import PointingSettings
from mmec.testing.scripted_person import CORRECTION, ScriptedPerson
from mmec.testing.warps import SWAY_S, swayed

_RATE_HZ = 30
_WATCH_S = 6.0
_HOLD_S = 0.5
_ROUNDS = 20
_NAMES = ("forky", "the blue mug", "Woody", "my charger", "the thingy", "Kiki")


def live(cases: Sequence[Case], stock: Stock, owl: StockOwl, device: str) -> Iterator[Row]:
    photos = spread(cases, True, _ROUNDS)
    resting = next(frames(demo_case().path)).image
    stock_ms = (
        1e3 * typical([lambda: owl.find(resting, "mug")] * 3),
        1e3 * typical([stock.understand] * 5),
    )
    began_s = time.monotonic()
    with observed(private_graph({"source": "topic", "device": device})) as observer:
        observer.wait_until_listening()
        yield Row("start to LISTENING", time.monotonic() - began_s, "s")
        person = ScriptedPerson(observer, resting)
        # The demo's person stands in the left half.
        for scene, image in {
            "nobody in view": _right_half(resting),
            "person at rest": resting,
        }.items():
            yield _cpu(person, scene, noisy(image))
        swaying = [swayed(resting, step / _RATE_HZ)[0] for step in range(round(SWAY_S * _RATE_HZ))]
        with person.camera(_RATE_HZ):
            person.say("bring me the mug")  # So that there are objects to follow.
            observer.spin(30, lambda: not observer.state.searching)
        yield _cpu(person, "a turning robot with a person in view", swaying)
        with person.camera(_RATE_HZ):
            yield from _latencies(person, noisy(resting), photos, *stock_ms)
        yield Row("the graph's memory (PSS)", memory_mb(observer), "MB")
        yield from _delivery(person, [cv2.resize(each, (1280, 720)) for each in noisy(resting)])


def memory_mb(observer: GraphClient) -> float:
    return float(sum(process.memory_full_info().pss for process in _processes(observer)) / 1e6)


def _cpu(person: ScriptedPerson, scene: str, images: list[Image]) -> Row:
    def used_s() -> float:
        return float(sum(sum(each.cpu_times()[:2]) for each in _processes(person.observer)))

    person.show = cycle(images).__next__
    with person.camera(_RATE_HZ):
        person.observer.spin(4)
        before_s = used_s()
        person.observer.spin(_WATCH_S)
        share = (used_s() - before_s) / _WATCH_S
    other_s = mediapipe_s(images * 10)
    return Row(f"CPU, {scene}", 100 * share, "% of a core", other_s and 100 * other_s * _RATE_HZ)


def _latencies(
    person: ScriptedPerson, resting: list[Image], photos: Sequence[Case], *stock_ms: float
) -> Iterator[Row]:
    """The demo's person points, after a command. Then the camera cuts from them to each photo.

    One that gives no hold is left out.
    """
    observer = person.observer
    observer.record(HoldSample, "pointing/sample")

    def hold(images: list[Image], seconds: float) -> bool:
        person.show, before = cycle(images).__next__, len(observer.messages("pointing/sample"))
        held = observer.spin(3, lambda: len(observer.messages("pointing/sample")) > before)
        observer.spin(seconds - PointingSettings.hold_s)  # It had lasted that long already.
        return held

    def until(topic: str, text: str) -> float:
        before, began_s = len(observer.messages(topic)), time.monotonic()
        observer.say(text)
        if not observer.spin(30, lambda: len(observer.messages(topic)) > before):
            raise MmecError(f"Nothing came on {topic} after {text!r}.")
        return 1e3 * (time.monotonic() - began_s)

    commands, busy, questions, alarms, known = [], [], [], [], []
    for name in _NAMES:
        person.show = cycle(resting).__next__
        observer.spin(1)
        person.say(f"bring me {name}")
        observer.spin(30, lambda: not observer.state.searching)
        if hold(noisy(key_image(demo_case())), _HOLD_S):
            known.append(until("speech", CORRECTION))
        person.say("stop")
    for name, photo in islice(zip(cycle(_NAMES), cycle(photos)), _ROUNDS):
        pointing = noisy(vga_frames(photo.path)[0].image)
        person.show = cycle(resting).__next__
        observer.spin(0.5)
        commands.append(until("command", f"bring me {name}"))
        observer.spin(3)
        if not hold(pointing, _HOLD_S):
            continue
        questions.append(until("speech", CORRECTION))
        person.show = cycle(resting).__next__
        person.say("stop")
        observer.spin(0.5)
        hold(pointing, 0.5)
        alarms.append(until("command", "ow, that's my hand"))
        busy.append(until("command", f"then put {name} on the shelf"))
        observer.spin(2)
    if not questions:
        raise MmecError("Nobody points in any of the photos.")
    slowest = float(np.percentile(questions, 95))
    yield Row("utterance to question, a known scene", float(np.median(known)), "ms", stock_ms[0])
    yield Row("the same in a new scene, median", float(np.median(questions)), "ms", stock_ms[0])
    yield Row(f"the same, 95th percentile of {len(questions)}", slowest, "ms", stock_ms[0])
    yield Row("utterance to command", float(np.median(commands)), "ms", stock_ms[1])
    yield Row("the same while regions are found", float(np.median(busy)), "ms", stock_ms[1])
    yield Row("an alarm to command meanwhile, the slowest", max(alarms), "ms")


def _delivery(person: ScriptedPerson, images: list[Image]) -> Iterator[Row]:
    observer, lags_s = person.observer, []
    observer.create_subscription(
        Pointing, "pointing", lambda m: lags_s.append(time.time() - seconds(m.header.stamp)), 100
    )
    person.show = cycle(images).__next__
    with person.camera(_RATE_HZ):
        observer.spin(4)
        lags_s.clear()
        person.sent = 0
        observer.spin(_WATCH_S)
    observer.spin(0.2)
    yield Row("720p frames with a result", min(100 * len(lags_s) / person.sent, 100), "%")
    yield Row("their greatest lag", 1e3 * max(lags_s), "ms")


def _processes(observer: GraphClient) -> list[psutil.Process]:
    return [psutil.Process(process.pid) for process in observer.processes.running.values()]


def _right_half(image: Image) -> Image:
    half = image[:, image.shape[1] // 2 :]
    return np.hstack([half[:, ::-1], half])
