"""How often posture stands a turned photo upright, and how often it turns one that was upright.

python -m mmec.benchmarks.posture FOLDER…, with folders of upright photos.
"""

import sys
from pathlib import Path

import numpy as np

from mmec.media.sources import frames, is_photo
from mmec.pointing.bodies import BodyFinder
from mmec.pointing.posture import evidence, verdict


def main() -> None:
    bodies = BodyFinder("", threads=1)
    print(
        "folder, photos, least evidence, upright ones turned, turned ones righted, turned wrongly"
    )
    for folder in map(Path, sys.argv[1:]):
        photos = (next(frames(path)) for path in sorted(folder.rglob("*")) if is_photo(path))
        scores = [
            [evidence(bodies, frame.turned(turns).image) for turns in (0, 1 + index % 3)]
            for index, frame in enumerate(photos)
        ]
        needed = 3 - np.arange(len(scores)) % 3
        for least in (0.5, 0.6, 0.65, 0.7):
            upright, turned = np.array([[verdict(s, least) or 0 for s in two] for two in scores]).T
            counts = upright != 0, turned == needed, (turned != needed) & (turned != 0)
            print(folder.name, len(scores), least, *(each.sum() for each in counts), sep=", ")


if __name__ == "__main__":
    main()
