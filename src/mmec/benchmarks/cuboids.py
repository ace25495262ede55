"""How close the 3D boxes come to the truth, in simulated rooms and under SAM's masks.

`python -m mmec.benchmarks.cuboids [--rooms N] [--seed S] [--objects FOLDER] [--tune]`
"""

import time
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from mmec.geometry import Array, Box, length
from mmec.media.stream import Frame
from mmec.regions.region import Region
from mmec.regions.sam import Sam
from mmec.regions.settings import RegionSettings
from mmec.regions.survey import Surveyor
from mmec.runtime.settings import RuntimeSettings
from mmec.simulation.camera import Sensor
from mmec.simulation.depth import DepthFlaws
from mmec.simulation.film import Film, Shot
from mmec.simulation.layout import random_stage
from mmec.simulation.meshes import all_vertices
from mmec.simulation.things import Catalog, MeshFolder, OwnShapes, Thing
from mmec.space.cuboid import cuboid
from mmec.space.tuning import Tuning

REACH_M, CENTER_M, SIDE_SHARE = 2.0, 0.02, 0.25


@dataclass(frozen=True, eq=False)
class Sample:
    """One object. `sides` are its longer and shorter level side, and its height.

    It is `clear` if no other thing hides more than a tenth of it.
    """

    name: str
    region: Region
    center: Array
    sides: Array
    clear: bool


Room = tuple[Frame, list[Sample]]


def rooms(count: int, seed: int, catalog: Catalog) -> Iterator[Room]:
    """Frames with clean depth, and their objects within reach whose box is mostly in view."""
    settings = RegionSettings()
    sam = Sam.load(settings.sam_model, settings.sam_px, RuntimeSettings())
    surveyor = Surveyor(sam, lambda image, survey=False: [])
    for number in range(count):
        film = Film(random_stage(np.random.default_rng([seed, number]), catalog, "pointing").scene)
        frame, shot = film.frame(0), film.shot(0)
        samples = []
        for key, seen in shot.seen.items():
            thing, camera = shot.things[key], shot.camera
            center = thing.bounds.seen_by(camera).center
            whole = Box.around(camera.pixels(all_vertices(thing.meshes)))
            if length(center) < REACH_M and seen.box.iou(whole) > 0.7:
                [region] = surveyor.outline(frame.image, [seen.box])
                center, sides = _true_box(thing)
                clear = _hidden_share(thing, seen.mask, shot) < 0.1
                samples.append(Sample(thing.name, region, camera.optical(center), sides, clear))
        yield replace(frame, depth=shot.view.depth_m), samples


def _true_box(thing: Thing) -> tuple[Array, Array]:
    """Along the object's own axes, unless it lies askew in them, as many scans do."""
    center, size = thing.bounds.center, thing.bounds.size
    middle, tight, _ = cv2.minAreaRect(all_vertices(thing.meshes)[:, :2].astype(np.float32))
    if np.prod(tight) < 0.85 * np.prod(size[:2]):
        center, size = np.append(middle, center[2]), np.append(tight, size[2])
    return center, np.append(np.sort(size[:2])[::-1], size[2])


def _hidden_share(thing: Thing, seen: Array, shot: Shot) -> float:
    alone = np.zeros(seen.shape, np.uint8)
    for mesh in thing.meshes:
        for corners in (16 * (shot.camera.pixels(mesh.vertices) - 0.5)).astype(np.int32)[
            mesh.faces
        ]:
            cv2.fillConvexPoly(alone, corners, (1,), shift=4)
    inner = cv2.erode(alone, np.ones((3, 3), np.uint8)) > 0
    return float((inner & ~seen).sum() / max(inner.sum(), 1))


def measured(clean: Sequence[Room], flawed: bool) -> list[Room]:
    """With the steps of `mmec simulate`, or also the stereo camera's flaws of `--varied`."""
    rng, result = np.random.default_rng(0), []
    for frame, samples in clean:
        depth = frame.depth
        assert depth is not None and frame.intrinsics
        if flawed:
            depth = DepthFlaws.random(rng).spoil(depth, frame.image, frame.intrinsics.fx, rng)
        else:
            depth = Sensor.measure(depth) / np.float32(1000)
        result.append((replace(frame, depth=depth), samples))
    return result


def errors(seen: Sequence[Room], tuning: Tuning) -> Array:
    """For each object, the centre's and the worst side's, as multiples of what is allowed."""
    rows = []
    for frame, samples in seen:
        for each in samples:
            if found := cuboid(frame, each.region.box, each.region.mask, tuning):
                worst = np.abs(found.size / each.sides - 1).max()
                rows.append((length(found.center - each.center) / CENTER_M, worst / SIDE_SHARE))
            else:
                rows.append((np.inf, np.inf))
    return np.array(rows)


def report(clean: Sequence[Room]) -> None:
    clear = np.array([each.clear for _, samples in clean for each in samples])
    for sensor in ("stepped", "stereo"):
        seen, began_s = measured(clean, sensor == "stereo"), time.process_time()
        table = errors(seen, Tuning())
        spent_ms = 1000 * (time.process_time() - began_s) / len(table)
        for title, rows in (("all", table), ("not hidden", table[clear])):
            centred, sized = (rows < 1).mean(axis=0)
            print(
                f"{sensor:8}{title:11}{len(rows):4}: centre {centred:.0%}, sides {sized:.0%},"
                f" both {(rows < 1).all(axis=1).mean():.0%};"
                f" median {1000 * CENTER_M * np.median(rows[:, 0]):.0f} mm; {spent_ms:.1f} ms each"
            )


def tuned(clean: Sequence[Room]) -> Tuning:
    """One round: each number in turn goes down or up for as long as that clearly helps."""
    seen = measured(clean, False) + measured(clean, True)

    def merit(tuning: Tuning) -> float:
        return float(np.mean(1 / (1 + errors(seen, tuning).max(axis=1) ** 6)))

    best, score = Tuning(), merit(Tuning())
    for name in asdict(best):
        for factor in (0.7, 1 / 0.7):
            trial = best
            while True:
                trial = replace(trial, **{name: float(f"{getattr(trial, name) * factor:.2g}")})
                if (new := merit(trial)) < score + 0.002:
                    break
                best, score = trial, new
    return best


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--objects", type=Path)
    parser.add_argument("--tune", action="store_true")
    args = parser.parse_args()
    catalog = MeshFolder(args.objects) if args.objects else OwnShapes()
    drawn = list(rooms(args.rooms, args.seed, catalog))
    print(tuned(drawn)) if args.tune else report(drawn)
