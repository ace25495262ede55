"""Fits and measures how a learned object is told from others, given its outline.

`python -m mmec.fitting.looks MESHES INSTANCES [--write]`. The weights are fitted on rendered
rooms alone: those with mmec's shapes, and those with the meshes. Each of these two sources is
measured with weights from the other, and the real photos with weights from both.
"""

import json
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from mmec.benchmarks import sightings
from mmec.benchmarks.sightings import Picture
from mmec.fitting import linear
from mmec.geometry import sigmoid
from mmec.memory.looks import cues
from mmec.memory.recognition import PLAUSIBLE, WEIGHTS, log_odds
from mmec.memory.store import Store
from mmec.pipeline.files import Files
from mmec.reference.settings import ReferenceSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.simulation.things import MeshFolder, OwnShapes

SEED, ROOMS = 21, 30
_PAIRS = {"same": 2000, "alike": 2000, "other": 12000}
"""A picture that holds the object is taken to hold one look-alike and six other things too."""


class Source:
    """The looks of all sightings in some pictures. Matrices are over pairs of them."""

    def __init__(self, pictures: Iterable[Picture], files: Files) -> None:
        rows, looks = [], []
        for number, picture in enumerate(pictures):
            for each in (each for each in picture.sightings if each.plain):
                outline = sightings.outline(files, picture.image, each)
                looks.append(files.memory.encoder.of_segment(picture.image, outline))
                rows.append((number, picture.place, each.identity, each.kind))
        self.looks = np.array(looks)
        self.pictures, places, identities, kinds = np.array(rows).T
        self.apart = places[:, None] != places
        same, kin = identities[:, None] == identities, kinds[:, None] == kinds
        self.pairs = {"same": same, "alike": kin & ~same, "other": ~kin}

    def measure(self, weights: Mapping[str, float]) -> str:
        """Teach each sighting, and ask for it in every picture of another place."""
        chances = sigmoid(log_odds(self.looks, self.looks, weights))
        found, absent, refused, likely = [], [], [], []
        for picture in np.unique(self.pictures):
            shown = self.pictures == picture
            block = np.ix_(self.apart[shown][0], shown)
            same, alike = self.pairs["same"][block], self.pairs["alike"][block]
            best, there = chances[block].max(axis=1), same.any(axis=1)
            right = same[np.arange(len(same)), chances[block].argmax(axis=1)]
            found += (right & (best >= PLAUSIBLE))[there].tolist()
            absent += (best < PLAUSIBLE)[~there].tolist()
            refused += (best < PLAUSIBLE)[~there & alike.any(axis=1)].tolist()
            likely += right[(best > 0.7) & (best < 0.9)].tolist()
        rows = {
            "found": found,
            "absent": absent,
            "look-alike refused": refused,
            "right at 0.8": likely,
        }
        return ", ".join(f"{k} {np.mean(v):.0%} of {len(v)}" for k, v in rows.items() if v)


def fit(sources: Sequence[Source]) -> dict[str, float]:
    rng, choices = np.random.default_rng(0), []
    for source in sources:
        of_pairs = cues(source.looks, source.looks)
        for kind, pairs in source.pairs.items():
            if len(found := np.flatnonzero(pairs & source.apart)):
                drawn = rng.choice(found, _PAIRS[kind])
                values = {name: cue.ravel()[drawn] for name, cue in of_pairs.items()}
                choices += linear.each_alone(values, np.full(len(drawn), kind == "same"))
    return linear.fit(choices, {}, pull=0.01)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("meshes", type=Path)
    parser.add_argument("instances", type=Path, help="a folder with photos.jsonl and scenes.jsonl")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    args = parser.parse_args()
    files = Files(Store(None), RuntimeSettings(), ReferenceSettings())
    catalogs = OwnShapes(), MeshFolder(args.meshes)
    own, scans = (Source(sightings.rooms(each, SEED, ROOMS), files) for each in catalogs)
    print(weights := fit([own, scans]))
    if args.write:
        WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    print("mmec's shapes:", own.measure(fit([scans])))
    print("the meshes:", scans.measure(fit([own])), flush=True)
    for read in sightings.worktops, sightings.albums:
        print(f"{read.__name__}:", Source(read(args.instances), files).measure(weights), flush=True)


if __name__ == "__main__":
    main()
