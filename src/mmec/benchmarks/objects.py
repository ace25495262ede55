"""How well learned objects are found again.

`python -m mmec.benchmarks.objects INSTANCES_FOLDER [ANNOTATIONS.json]`, the second from the
simulator's stills.
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from mmec.benchmarks.crowded_store import VIEWS, crowd
from mmec.benchmarks.reference_cases import pictures
from mmec.geometry import Array, Box
from mmec.media.sources import frames
from mmec.memory.looks import crop_file
from mmec.memory.memory import Memory
from mmec.memory.names import name_key
from mmec.memory.store import Store
from mmec.pipeline.files import Files
from mmec.reference.inventory import Inventory
from mmec.reference.picture import Sight
from mmec.reference.settings import ReferenceSettings
from mmec.regions.survey import main_object
from mmec.runtime.settings import RuntimeSettings

_PHOTOS = 3  # of each object
Scenes = list[tuple[Path, dict[str, Box]]]


class Bench:
    def __init__(self) -> None:
        self._files = Files(Store(None), RuntimeSettings(), ReferenceSettings())
        self._seen = cache(self._see)
        self.results: dict[str, list[bool]] = defaultdict(list)
        self.look_ups_ms: list[float] = []

    def photos(self, folder: Path) -> None:
        """Teach each object from each of its first photos in turn, and ask for it in the rest."""
        lines = map(json.loads, (folder / "photos.jsonl").read_text("utf-8").splitlines())
        albums: dict[str, list[Path]] = defaultdict(list)
        for line in lines:
            albums[line["instance"]].append(folder / line["file"])
        albums = {name: album[:_PHOTOS] for name, album in albums.items()}
        for turn in range(_PHOTOS):
            crops = {name: self._crop(album[turn], None) for name, album in albums.items()}
            self._ask("all 12 taught", self._taught(crops.items()), albums, crops, turn)
            for name, crop in crops.items():
                self._ask("one taught", self._taught([(name, crop)]), albums, [name], turn)
            crowded = self._crowded(crops, folder)
            self._ask(f"among {VIEWS:,} views", crowded, albums, crops, turn)

    def clutter(self, title: str, scenes: Scenes) -> None:
        """Teach each object in the first scene that has it, and ask for it in the later ones."""
        memory = self._taught([])
        for path, boxes in scenes:
            for name, box in boxes.items():
                if name_key(f"my{name}") in memory.names():
                    found = self._find(memory, path, name)
                    self.results[f"{title}: right box"].append(bool(found and found.iou(box) > 0.5))
                else:
                    memory.teach(f"my{name}", [self._crop(path, box)])

    def _ask(
        self,
        title: str,
        memory: Memory,
        albums: dict[str, list[Path]],
        names: Iterable[str],
        turn: int,
    ) -> None:
        for name in names:
            for shown, album in albums.items():
                for path in album[:turn] + album[turn + 1 :]:
                    found = self._find(memory, path, name) is not None
                    outcome = "found again" if shown == name else "reported absent"
                    self.results[f"{title}: {outcome}"].append(found == (shown == name))

    def _crowded(self, crops: dict[str, bytes], folder: Path) -> Memory:
        """The other views are made up: each is a noisy mixture of two objects of the worktops."""
        memory = self._taught(crops.items())
        real = np.vstack([self._looks(path) for path in sorted(folder.glob("scenes/*.jpg"))])
        crowd(memory, real)
        memory.recognise("other100", real[:1])
        for name in crops:
            regions = np.vstack([memory.encoder.of_crops([crops[name]]), real[:19]])
            began_s = time.perf_counter()
            memory.recognise(f"my{name}", regions)
            self.look_ups_ms.append(1000 * (time.perf_counter() - began_s))
        return memory

    def _taught(self, crops: Iterable[tuple[str, bytes]]) -> Memory:
        memory = Memory(Store(None), self._files.memory.encoder)
        for name, crop in crops:
            memory.teach(f"my{name}", [crop])  # No everyday word, so that only the lesson counts.
        return memory

    def _crop(self, path: Path, box: Box | None) -> bytes:
        sight, inventory = self._seen(path)
        image = sight.frame.image
        if box:
            return crop_file(image, self._files.vision.outline(image, [box])[0])
        main = main_object(
            [thing.segment for thing in inventory.update(sight.frame)], sight.frame.size
        )
        assert main
        return crop_file(image, main)

    def _find(self, memory: Memory, path: Path, name: str) -> Box | None:
        grounder, (sight, inventory) = self._files.grounder, self._seen(path)
        expression = grounder.parser.parse(f"my{name}", memory.names())
        grounding, things = grounder.in_picture(expression, sight, inventory, memory)
        return next((things[index].box for index, _ in grounding.candidates), None)

    def _looks(self, path: Path) -> Array:
        sight, inventory = self._seen(path)
        return inventory.looks(sight.frame.image, inventory.update(sight.frame))

    def _see(self, path: Path) -> tuple[Sight, Inventory]:
        return Sight(next(frames(path))), Inventory(
            self._files.new_vision(), self._files.memory.encoder
        )


def worktops(folder: Path) -> Scenes:
    lines = map(json.loads, (folder / "scenes.jsonl").read_text("utf-8").splitlines())
    return [(folder / e["file"], {k: Box(*v) for k, v in e["instances"].items()}) for e in lines]


def rendered(annotations: Path) -> Scenes:
    """A shape in one colour counts as one object, if the picture has just one."""
    scenes = []
    for path, things in pictures(annotations, 1):
        names = [f"{each.color} {each.name}" for each in things]
        boxes = {name: each.box for name, each in zip(names, things, strict=True)}
        scenes.append(
            (path, {k: v for k, v in boxes.items() if names.count(k) == 1 and v.area > 400})
        )
    return scenes


if __name__ == "__main__":
    bench = Bench()
    bench.photos(Path(sys.argv[1]))
    bench.clutter("worktops", worktops(Path(sys.argv[1])))
    for annotations in sys.argv[2:]:
        bench.clutter("rendered", rendered(Path(annotations)))
    for title, hits in bench.results.items():
        print(f"{np.mean(hits):6.1%} of {len(hits):4}  {title}")
    print(f"A look-up of 20 regions takes {np.median(bench.look_ups_ms):.1f} ms.")
