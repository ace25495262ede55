"""Fits and measures how an everyday word is found in a picture.

`python -m mmec.fitting.names MESHES ANNOTATIONS.json --cache FOLDER [--write]`. The weights are
fitted on rendered rooms with mmec's shapes, on rooms with the meshes, and on the workbench photos.
Each of these is measured with weights from the other two. The COCO photos are never fitted.
"""

import json
import pickle
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mmec.benchmarks import sightings
from mmec.benchmarks.sightings import LEAST_AREA_PX, Picture
from mmec.fitting import linear
from mmec.geometry import Array, Box, Image
from mmec.media.stream import Frame
from mmec.memory.store import Store
from mmec.pipeline.files import Files
from mmec.reference.inventory import Inventory, Thing
from mmec.reference.language import lexicon
from mmec.reference.name_fit import WEIGHTS, everyday_cues
from mmec.reference.picture import Sight
from mmec.reference.settings import ReferenceSettings
from mmec.regions.region import Region
from mmec.runtime.settings import RuntimeSettings
from mmec.simulation.things import MeshFolder, OwnShapes

SEED, ROOMS, EVERY = 31, 10, 7
_ABSENT = 4  # Words to ask for in each picture that does not show them.


@dataclass
class Surveyed:
    """A picture with all that the networks make of it. It serves an `Inventory` as its vision."""

    picture: Picture
    regions: list[Region]

    def survey(self, frame: Frame) -> list[Region]:
        return self.regions

    def shown(self, frame: Frame, ids: Sequence[int] | None = None) -> list[Region]:
        return []

    def spot(self, frame: Frame, boxes: Sequence[Box]) -> list[Region]:
        raise NotImplementedError("Nothing is taught here.")

    def outline(self, image: Image, boxes: Sequence[Box]) -> list[Region]:
        raise NotImplementedError("Nothing is taught here.")

    def describe(self, frame: Frame, region: Region) -> Array:
        return region.feature


Question = tuple[Surveyed, str, list[Box]]


def surveyed(pictures: Iterable[Picture], files: Files, cache: Path) -> list[Surveyed]:
    """`cache` grows with each picture, so an interrupted run goes on where it stopped."""
    done: list[Surveyed] = []
    rows = pickle.loads(cache.read_bytes()) if cache.exists() else []
    for number, picture in enumerate(pictures):
        if number == len(rows):
            frame, vision = Frame(picture.image, 0.0), files.new_vision()
            rows.append(
                [replace(r, feature=vision.describe(frame, r)) for r in vision.survey(frame)]
            )
            cache.write_bytes(pickle.dumps(rows))
        done.append(Surveyed(picture, rows[number]))
    return done


def questions(source: Sequence[Surveyed]) -> Iterator[Question]:
    """Each kind that a picture shows, with its boxes, and some kinds of other pictures."""
    rng = np.random.default_rng(0)
    words = sorted({s.kind for each in source for s in each.picture.sightings} - {"person"})
    for each in source:
        boxes = {w: [s.box for s in each.picture.sightings if s.kind == w and s.box] for w in words}
        shown = [word for word in words if boxes[word]]
        absent = [word for word in words if not any(_akin(word, other) for other in shown)]
        large = [word for word in shown if max(box.area for box in boxes[word]) > LEAST_AREA_PX]
        for word in [*large, *map(str, rng.permutation(absent)[:_ABSENT])]:
            yield each, word, boxes[word]


def fit(asked: Iterable[Question], files: Files) -> dict[str, float]:
    choices = []
    for each, word, boxes in asked:
        if each.regions:
            features = np.array([region.feature for region in each.regions])
            cues = everyday_cues(word, [*map(Thing, each.regions)], features, files.grounder.naming)
            choices += linear.each_alone(
                cues, np.array([_hits(r.box, boxes) for r in each.regions])
            )
    return linear.fit(choices, {}, pull=0.3)


def measure(asked: Iterable[Question], files: Files) -> str:
    """Through the whole grounder. Only words that fit one object count as found or missed."""
    rows: dict[str, list[bool]] = {"surveyed": [], "found": [], "absent": [], "right at 0.8": []}
    for each, word, boxes in (question for question in asked if len(question[2]) < 2):
        grounding, things = files.grounder.in_picture(
            files.grounder.parser.parse(f"the {word}"),
            Sight(Frame(each.picture.image, 0.0)),
            Inventory(each, files.memory.encoder),
            files.memory,
        )
        best, score = grounding.candidates[0] if grounding.candidates else (None, 0.0)
        right = best is not None and _hits(things[best].box, boxes)
        rows["surveyed"] += [any(_hits(region.box, boxes) for region in each.regions)] * len(boxes)
        rows["found" if boxes else "absent"].append(right if boxes else best is None)
        rows["right at 0.8"] += [right] * (0.7 < score < 0.9)
    return ", ".join(f"{k} {np.mean(v):.0%} of {len(v)}" for k, v in rows.items() if v)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path)
    parser.add_argument("annotations", type=Path, help="COCO's format; workbench photos are tool_*")
    parser.add_argument(
        "--cache", type=Path, required=True, help="empty it when the survey changes"
    )
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    files = Files(Store(None), RuntimeSettings(), ReferenceSettings())
    photos = list(sightings.annotated(args.annotations, EVERY))
    pictures: dict[str, Iterable[Picture]] = {
        "shapes": sightings.rooms(OwnShapes(), SEED, ROOMS, close=False),
        "meshes": sightings.rooms(MeshFolder(args.meshes), SEED, 2 * ROOMS, close=False),
        "workbench": [each for each in photos if each.place.startswith("tool_")],
        "coco": [each for each in photos if not each.place.startswith("tool_")],
    }
    asked = {
        name: list(questions(surveyed(source, files, args.cache / f"{name}.pickle")))
        for name, source in pictures.items()
    }
    for name in asked:
        others = [q for other in asked if other not in (name, "coco") for q in asked[other]]
        files.grounder.name_weights = weights = fit(others, files)
        print(f"{name}: {measure(asked[name], files)}", flush=True)
    print(weights)
    if args.write:
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


def _akin(word: str, other: str) -> bool:
    fits = (lexicon.agreement("name", *pair) or 0 for pair in ((word, other), (other, word)))
    return max(fits) >= lexicon.RELATED


def _hits(box: Box, truths: Sequence[Box]) -> bool:
    return any(box.iou(truth) > 0.5 for truth in truths)


if __name__ == "__main__":
    main()
