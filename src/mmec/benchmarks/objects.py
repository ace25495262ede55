"""How well learned objects are found again, from the lesson to the box.

`python -m mmec.benchmarks.objects MESHES INSTANCES`. Each object is taught from its first plain
sighting, as the only one in the store, and asked for in the later pictures.
"""

import time
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from mmec.benchmarks import sightings
from mmec.benchmarks.crowded_store import VIEWS, crowd
from mmec.benchmarks.sightings import Picture, Sighting
from mmec.geometry import Array
from mmec.media.stream import Frame
from mmec.memory.looks import crop_file
from mmec.memory.memory import Memory
from mmec.memory.store import Store
from mmec.pipeline.files import Files
from mmec.reference.inventory import Inventory
from mmec.reference.picture import Sight
from mmec.reference.settings import ReferenceSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.simulation.things import MeshFolder, OwnShapes

SEED, ROOMS = 41, 20
_NAME = "bruno"  # No everyday word, so that only the lesson counts.
_ABSENT = 3  # Objects to ask for in each picture that shows nothing of their kind.


class Bench:
    def __init__(self) -> None:
        self.files = Files(Store(None), RuntimeSettings(), ReferenceSettings())
        self._expression = self.files.grounder.parser.parse(_NAME, [_NAME])

    def measure(self, pictures: Iterable[Picture]) -> str:
        rng, rows = np.random.default_rng(0), defaultdict(list)
        taught: dict[str, tuple[Sighting, Memory]] = {}
        for picture in pictures:
            inventory = Inventory(self.files.new_vision(), self.files.memory.encoder)
            kinds = {each.kind for each in picture.sightings}
            others = [key for key, (each, _) in taught.items() if each.kind not in kinds]
            unasked = set(rng.permutation(others)[_ABSENT:])
            for identity in taught.keys() - unasked:
                lesson, memory = taught[identity]
                shown = [each for each in picture.sightings if each.identity == identity]
                if shown and not (len(shown) == 1 and shown[0].plain):
                    continue
                score, right = self.ask(picture, inventory, memory, shown)
                absent = "look-alike refused" if lesson.kind in kinds else "absent"
                rows["found" if shown else absent].append(right if shown else not score)
                rows["right at 0.8"] += [right] * (0.7 < score < 0.9)
            for each in picture.sightings:
                if each.plain and each.identity not in taught:
                    taught[each.identity] = each, self._taught(picture, each)
        return ", ".join(f"{k} {np.mean(v):.0%} of {len(v)}" for k, v in sorted(rows.items()) if v)

    def ask(
        self, picture: Picture, inventory: Inventory, memory: Memory, shown: list[Sighting]
    ) -> tuple[float, bool]:
        """The first candidate's score, and whether it is right."""
        sight = Sight(Frame(picture.image, 0.0))
        found, things = self.files.grounder.in_picture(self._expression, sight, inventory, memory)
        if not found.candidates:
            return 0.0, False
        index, score = found.candidates[0]
        return score, any(not each.box or each.box.iou(things[index].box) > 0.5 for each in shown)

    def look_up_ms(self, pictures: Iterable[Picture]) -> float:
        """Of 20 regions, in a store whose other views are noisy mixtures of these objects."""
        memory = Memory(Store(None), encoder := self.files.memory.encoder)
        crops = [self._crop(picture, each) for picture in pictures for each in picture.sightings]
        looks: Array = encoder.of_crops(crops[:20])
        memory.teach(_NAME, crops[:1])
        crowd(memory, looks)
        times_s = []
        for _ in range(11):
            began_s = time.perf_counter()
            memory.recognise(_NAME, looks)
            times_s.append(time.perf_counter() - began_s)
        return 1000 * float(np.median(times_s))

    def _taught(self, picture: Picture, sighting: Sighting) -> Memory:
        memory = Memory(Store(None), self.files.memory.encoder)
        memory.teach(_NAME, [self._crop(picture, sighting)])
        return memory

    def _crop(self, picture: Picture, sighting: Sighting) -> bytes:
        return crop_file(picture.image, sightings.outline(self.files, picture.image, sighting))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path)
    parser.add_argument("instances", type=Path, help="a folder with photos.jsonl and scenes.jsonl")
    args, bench = parser.parse_args(), Bench()
    sources = {
        "shapes": sightings.rooms(OwnShapes(), SEED, ROOMS, close=False),
        "meshes": sightings.rooms(MeshFolder(args.meshes), SEED, ROOMS, close=False),
        "worktops": sightings.worktops(args.instances),
        "albums": sightings.albums(args.instances),
    }
    for name, pictures in sources.items():
        print(f"{name}: {bench.measure(pictures)}", flush=True)
    time_ms = bench.look_up_ms(sightings.worktops(args.instances))
    print(f"A look-up among {VIEWS:,} views takes {time_ms:.1f} ms.")


if __name__ == "__main__":
    main()
