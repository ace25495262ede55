"""What each part earns: `python -m mmec.fitting.ablation OUT`, on test rooms or on photos."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mmec.correction.corrector import Corrector
from mmec.correction.settings import CorrectionSettings
from mmec.evaluation.cases import load_cases
from mmec.fitting.eyes import Eyes
from mmec.fitting.rooms import Rooms, with_stereo_depth
from mmec.fitting.trials import RIGHT_IOU, figures, table
from mmec.geometry import Box, Image
from mmec.media.sources import frames
from mmec.media.stream import Frame
from mmec.regions.detectors import Detection
from mmec.regions.finder import RegionFinder
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings


class Picture(NamedTuple):
    """`words` has a command and its correction for each kind of name."""

    frame: Frame
    target: Box
    words: dict[str, tuple[str, str]]


@dataclass(frozen=True)
class Variant:
    name: str = "unknown-name"
    depth: str = "own"
    detectors: tuple[str, ...] = ("owl",)
    features: int = RegionSettings.max_features


VARIANTS = {
    "unknown name": Variant(),
    "  stereo depth": Variant(depth="stereo"),
    "  no depth": Variant(depth="none"),
    "  DETR for OWL-ViT": Variant(detectors=("detr",)),
    "  DETR as well": Variant(detectors=("owl", "detr")),
    "  no region tokens": Variant(features=0),
    "true name": Variant("known-name"),
    "  no tokens": Variant("known-name", features=0),
    "  tokens for six": Variant("known-name", features=6),
    "misleading name": Variant("misleading-name"),
}


class _Finder(RegionFinder):
    """Runs each network once a picture, whatever the number of variants."""

    def __init__(self, runtime: RuntimeSettings) -> None:
        super().__init__(RegionSettings(detector="detr"), runtime)
        self.results: dict[object, Any] = {}
        view, encode = self.sam.view, self.encoder.encode
        vars(self.sam)["view"] = lambda image, area: self._once(area, lambda: view(image, area))
        vars(self.encoder)["encode"] = lambda image, boxes: self._once(
            tuple(boxes), lambda: encode(image, boxes)
        )

    def use(self, variant: Variant) -> None:
        self._settings, self._used = (
            RegionSettings(max_features=variant.features),
            variant.detectors,
        )

    def detector(self, image: Image, survey: bool = False) -> list[Detection]:
        runs = {"owl": lambda: self._owl(image), "detr": lambda: self._further(image)}
        return [each for name in self._used for each in self._once(name, runs[name])]

    def _once(self, key: object, run: Callable[[], Any]) -> Any:
        if key not in self.results:
            self.results[key] = run()
        return self.results[key]


def measure(pictures: Iterator[Picture], runtime: RuntimeSettings) -> dict[str, dict[str, int]]:
    eyes, finder = Eyes(runtime), _Finder(runtime)
    corrector, outcomes = Corrector(CorrectionSettings(), runtime), defaultdict(list)
    for number, (frame, target, words) in enumerate(pictures):
        gesture, views = eyes.gesture(frame), {"own": frame}
        if frame.depth is not None:
            views["none"] = replace(frame, depth=None)
            views["stereo"] = with_stereo_depth(frame, np.random.default_rng(number))
        finder.results.clear()
        for row, variant in VARIANTS.items():
            if variant.depth not in views or variant.name not in words:
                continue
            finder.use(variant)
            regions = finder.find(views[variant.depth], gesture) if gesture else []
            scores = corrector.resolve(*words[variant.name], regions, frame.size).scores
            order = np.argsort(np.negative(scores))
            right = (n for n, i in enumerate(order, 1) if regions[i].box.iou(target) > RIGHT_IOU)
            outcomes[row].append((next(right, np.inf), max(scores, default=0.0)))
    return {row: figures(each) for row, each in outcomes.items()}


def _rooms(rooms: Rooms, count: int) -> Iterator[Picture]:
    for room in (rooms.room("test", number) for number in range(count)):
        names = {"unknown-name": "Bruno", "known-name": f"the {room.name}"}
        words = {kind: (f"bring me {name}", "no, this one") for kind, name in names.items()}
        yield Picture(room.frame, room.target, words)


def _photos(case_file: Path, tag: str) -> Iterator[Picture]:
    photos: dict[tuple[Path, Box], dict[str, tuple[str, str]]] = defaultdict(dict)
    for case in load_cases([case_file]):
        if case.target and case.line.u1 and case.line.u2 and {"photo", tag} <= set(case.tags):
            photos[case.path, case.target] |= dict.fromkeys(case.tags, (case.line.u1, case.line.u2))
    return (Picture(next(frames(path)), box, words) for (path, box), words in photos.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a training run's folder, or a file of cases")
    parser.add_argument("--objects", type=Path, help="the run's folder of meshes")
    parser.add_argument("--rooms", type=int, default=150)
    parser.add_argument("--tag", default="photo", help="only the photos that have this tag")
    parser.add_argument("--threads", type=int, default=RuntimeSettings.threads)
    args = parser.parse_args()
    if args.source.is_file():
        pictures = _photos(args.source, args.tag)
    else:
        pictures = _rooms(Rooms(args.source / "rooms", args.objects), args.rooms)
    print(table(measure(pictures, RuntimeSettings(threads=args.threads))))


if __name__ == "__main__":
    main()
