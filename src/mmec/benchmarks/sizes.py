"""How each command, call and service scales: with pixels, a bag's length, and learned views."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from mmec.benchmarks import crowded_store
from mmec.benchmarks.speed import Row, demo_case, key_image, noisy, timed
from mmec.errors import MmecError
from mmec.geometry import Box, Image
from mmec.media.bag_writer import open_bag
from mmec.media.sources import frames, save_picture
from mmec.memory.store import Store
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.pipeline.files import Files
from mmec.pipeline.pipeline import Pipeline
from mmec.reference.settings import ReferenceSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.srv import Forget, Ground, ListObjects
from mmec.testing.scripted_person import COMMAND, CORRECTION, ScriptedPerson

_SCALES = {"480p": 1.0, "4K": 4.5}
_RATE_HZ = 30


def pixels_and_views(runtime: RuntimeSettings) -> Iterator[Row]:
    """The demo's key frame: as it is, enlarged, and with a crowded store."""
    case = demo_case()
    assert case.target
    for size, crowded in [("480p", False), ("4K", False), ("480p", True)]:
        title = f"{crowded_store.VIEWS:,} views" if crowded else size
        image = cv2.resize(key_image(case), None, fx=_SCALES[size], fy=_SCALES[size])
        box = Box(*np.multiply(case.target, _SCALES[size]).tolist())
        with TemporaryDirectory() as folder:
            photo, store = Path(folder, "photo.jpg"), Path(folder, "store")
            save_picture(photo, image)
            files = Files(Store(store), runtime, ReferenceSettings())
            _teach_mirrored(files, photo.with_name("lesson.jpg"), image, box)
            if crowded:
                crop = files.memory.newest_crop("forky")
                look = files.memory.encoder.of_crops([crop])
                crowded_store.crowd(files.memory, np.roll(look, 1), crop)
            for rows in (
                _calls(files, Pipeline(runtime=runtime), photo, box),
                _commands(photo, box, store, runtime),
                _services(image, store, runtime),
            ):
                yield from (Row(f"{title}: {what}", seconds, "s") for what, seconds in rows)


def bags(minutes: int, runtime: RuntimeSettings) -> Iterator[Row]:
    """A person at rest, who plays the demo at the end of each minute and of the bag."""
    pipeline, case = Pipeline(runtime=runtime), demo_case()
    pipeline.correct(case.path)
    played = [frame.image for frame in frames(case.path)]
    rest, act = ([cv2.imencode(".jpg", i)[1] for i in each] for each in (noisy(played[0]), played))
    for length_s in (10, 60 * minutes):
        with TemporaryDirectory() as folder:
            path, count = Path(folder, "bag"), length_s * _RATE_HZ
            with open_bag(path) as bag:
                for number in range(count):
                    step = (number - count) % (60 * _RATE_HZ) - 60 * _RATE_HZ + len(act)
                    bag.image(
                        number / _RATE_HZ, act[step] if step >= 0 else rest[number % len(rest)]
                    )
                    if text := {0: COMMAND, count - len(act) // 3: CORRECTION}.get(number):
                        bag.utterance(number / _RATE_HZ, text)
            began_s = time.perf_counter()
            if not pipeline.correct(path).candidates:
                raise MmecError(f"The bag of {length_s} s gave no candidate.")
            yield Row(
                f"correct, a bag of {length_s} s", time.perf_counter() - began_s, "s", length_s
            )


def _teach_mirrored(files: Files, path: Path, image: Image, box: Box) -> None:
    """So that the picture to search is a new one."""
    save_picture(path, cv2.flip(image, 1))
    width = image.shape[1]
    files.teach("forky", path, box._replace(x1=width - box.x2, x2=width - box.x1))


def _calls(files: Files, pipeline: Pipeline, photo: Path, box: Box) -> Iterator[tuple[str, float]]:
    correct = partial(pipeline.correct, photo, COMMAND, CORRECTION)
    correct()
    _ = files.grounder
    calls: dict[str, Callable[[], object]] = {
        "correct": correct,
        "ground, a new scene": partial(files.ground, photo, "forky"),
        "ground again": partial(files.ground, photo, "forky"),
        "teach": partial(files.teach, "toy", photo, box),
        "forget": partial(files.memory.forget, "toy"),
    }
    return ((f"Python, {what}", timed(call)) for what, call in calls.items())


def _commands(
    photo: Path, box: Box, store: Path, runtime: RuntimeSettings
) -> Iterator[tuple[str, float]]:
    commands: dict[str, list[object]] = {
        "understand": [COMMAND, CORRECTION],
        "correct": [photo, COMMAND, CORRECTION],
        "ground": [photo, "forky"],
        "objects add": ["toy", photo, "--box", *box],
        "objects list": [],
        "objects export": [store.with_name("export")],
        "objects forget": ["toy"],
    }
    for name, arguments in commands.items():
        line = [Path(sys.executable).with_name("mmec"), *name.split(), *arguments]
        run = partial(subprocess.run, env=os.environ | {"MMEC_STORE": str(store)}, check=True)
        line += ["--device", runtime.device]
        yield f"mmec {name}", timed(partial(run, list(map(str, line)), capture_output=True))


def _services(image: Image, store: Path, runtime: RuntimeSettings) -> Iterator[tuple[str, float]]:
    graph = private_graph({"source": "topic", "store": str(store), "device": runtime.device})
    with observed(graph) as observer, (person := ScriptedPerson(observer, image)).camera(10):

        def call(kind: Any, name: str, /, **fields: str) -> float:
            client = observer.create_client(kind, f"reference/{name}")
            observer.spin(10, client.service_is_ready)
            began_s, reply = time.perf_counter(), client.call_async(kind.Request(**fields))
            if not observer.spin(120, reply.done) or reply.result().error:
                raise MmecError(f"reference/{name} failed: {reply.result()}")
            return time.perf_counter() - began_s

        observer.wait_until_listening()
        observer.spin(4)
        yield "graph, ground, a new scene", call(Ground, "ground", expression="forky")
        yield "graph, ground again", call(Ground, "ground", expression="forky")
        yield "graph, an everyday word", call(Ground, "ground", expression="the mug")
        yield "graph, that word again", call(Ground, "ground", expression="the mug")
        yield "graph, list", call(ListObjects, "list")
        person.say(COMMAND)
        yield "graph, utterance to question", timed(partial(person.say, CORRECTION))
        yield "graph, yes to learned", timed(partial(person.say, "yes"))
        yield "graph, forget", call(Forget, "forget", name="forky")
