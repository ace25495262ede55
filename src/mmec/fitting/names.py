"""Fits and measures how an everyday word is found in a picture.

`python -m mmec.fitting.names MESHES ANNOTATIONS.json --cache FOLDER [--write]`. The weights are
fitted on rendered rooms with mmec's shapes, rooms with the meshes, workbench photos and COCO
photos. Each of these is measured with weights from the other three.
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
from mmec.geometry import Array, Box, Image, sigmoid
from mmec.media.stream import Frame
from mmec.memory.store import Store
from mmec.pipeline.files import Files
from mmec.reference.inventory import Inventory, detector_names
from mmec.reference.language import lexicon
from mmec.reference.name_fit import LEAST, WEIGHTS, everyday_cues
from mmec.reference.picture import Sight
from mmec.reference.settings import ReferenceSettings
from mmec.regions.region import Region
from mmec.regions.weights import Cues, weighed
from mmec.runtime.settings import RuntimeSettings
from mmec.simulation.things import MeshFolder, OwnShapes

SEED, ROOMS, EVERY = 31, 10, 7
_ABSENT = 4  # Words to ask for in each picture that does not show them.


@dataclass
class Surveyed:
    """A picture with all that the networks make of it. It serves an `Inventory` as its vision."""

    picture: Picture
    regions: list[Region]
    sought: dict[tuple[str, ...], list[Region]]
    surveyed: bool = False

    def seek(self, frame: Frame, names: Sequence[str]) -> list[Region]:
        return self.sought[tuple(names)]

    def survey(self, frame: Frame) -> list[Region]:
        self.surveyed = True
        return self.regions

    def shown(self, frame: Frame, ids: Sequence[int] | None = None) -> list[Region]:
        return []

    def spot(self, frame: Frame, boxes: Sequence[Box], close: bool = False) -> list[Region]:
        raise NotImplementedError("Nothing is taught here.")

    def outline(self, image: Image, boxes: Sequence[Box]) -> list[Region]:
        raise NotImplementedError("Nothing is taught here.")

    def describe(self, frame: Frame, region: Region) -> Array:
        return region.feature


Question = tuple[Surveyed, str, list[Box]]


def questions(pictures: Sequence[Picture], files: Files, cache: Path) -> Iterator[Question]:
    """`cache` grows with each picture, so an interrupted run goes on where it stopped."""
    rows = pickle.loads(cache.read_bytes()) if cache.exists() else []
    for number, (picture, words) in enumerate(zip(pictures, _words(pictures), strict=True)):
        if number == len(rows):
            rows.append(_look(picture, words, files))
            cache.write_bytes(pickle.dumps(rows))
        yield from ((Surveyed(picture, *rows[number]), *each) for each in words.items())


def _words(pictures: Sequence[Picture]) -> Iterator[dict[str, list[Box]]]:
    """For each picture: each kind that it shows, with its boxes, and some kinds of the others."""
    rng = np.random.default_rng(0)
    words = sorted({s.kind for each in pictures for s in each.sightings} - {"person"})
    for each in pictures:
        boxes = {w: [s.box for s in each.sightings if s.kind == w and s.box] for w in words}
        shown = [word for word in words if boxes[word]]
        absent = [word for word in words if not any(_akin(word, other) for other in shown)]
        large = [word for word in shown if max(box.area for box in boxes[word]) > LEAST_AREA_PX]
        yield {w: boxes[w] for w in [*large, *map(str, rng.permutation(absent)[:_ABSENT])]}


def _look(
    picture: Picture, words: Iterable[str], files: Files
) -> tuple[list[Region], dict[tuple[str, ...], list[Region]]]:
    frame, vision = Frame(picture.image, 0.0), files.new_vision()

    def described(regions: Sequence[Region]) -> list[Region]:
        return [replace(each, feature=vision.describe(frame, each)) for each in regions]

    sought = {names: described(vision.seek(frame, names)) for names in map(detector_names, words)}
    features = {each.id: each.feature for regions in sought.values() for each in regions}
    regions = [replace(r, feature=features.get(r.id, r.feature)) for r in vision.survey(frame)]
    return described(regions), sought


def fit(asked: Iterable[Question], files: Files) -> dict[str, float]:
    choices, answers = [], list[tuple[Cues, Array, bool]]()
    for each, word, boxes in asked:
        frame = Frame(each.picture.image, 0.0)
        inventory = Inventory(each, files.memory.encoder)
        if things := list(dict.fromkeys(inventory.seek(frame, word) + inventory.update(frame))):
            features = inventory.features(frame, things)
            cues = everyday_cues(word, things, features, files.grounder.naming)
            right = np.array([_hits(thing.box, boxes) for thing in things])
            choices += linear.each_alone(cues, right)
            answers.append((cues, right, not boxes))
    weights = linear.fit(choices, {}, pull=0.3)
    chances = [(sigmoid(weighed(weights, cues)), right, absent) for cues, right, absent in answers]

    def correct(least: float) -> int:
        return sum(right[p.argmax()] if p.max() > least else absent for p, right, absent in chances)

    return weights | {LEAST: max((n / 20 for n in range(1, 20)), key=correct)}


def measure(asked: Iterable[Question], files: Files) -> str:
    """Through the whole grounder. Only words that fit one object count as found or missed."""
    rows: dict[str, list[bool]] = {"found": [], "no survey": [], "absent": [], "right at 0.8": []}
    for each, word, boxes in (question for question in asked if len(question[2]) < 2):
        each.surveyed = False
        grounding, things = files.grounder.in_picture(
            files.grounder.parser.parse(f"the {word}"),
            Sight(Frame(each.picture.image, 0.0)),
            Inventory(each, files.memory.encoder),
            files.memory,
        )
        best, score = grounding.candidates[0] if grounding.candidates else (None, 0.0)
        right = best is not None and _hits(things[best].box, boxes)
        rows["no survey"] += [not each.surveyed] * len(boxes)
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
        name: list(questions(list(source), files, args.cache / f"{name}.pickle"))
        for name, source in pictures.items()
    }
    for name in asked:
        others = [q for other in asked if other != name for q in asked[other]]
        files.grounder.name_weights = fit(others, files)
        print(f"{name}: {measure(asked[name], files)}", flush=True)
    print(weights := fit((each for source in asked.values() for each in source), files))
    if args.write:
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


def _akin(word: str, other: str) -> bool:
    fits = (lexicon.agreement("name", *pair) or 0 for pair in ((word, other), (other, word)))
    return max(fits) >= lexicon.RELATED


def _hits(box: Box, truths: Sequence[Box]) -> bool:
    return any(box.iou(truth) > 0.5 for truth in truths)


if __name__ == "__main__":
    main()
