"""From scored regions to the order in which the robot asks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mmec.geometry import Array, Box
from mmec.regions.region import SAME_OBJECT_IOU, Region

MAX_CANDIDATES = 10


@dataclass(frozen=True)
class Candidate:
    """`region` is its best-scored view, and `frame` the index of the frame that has it.

    `point` is set only in a `Result`.
    """

    box: Box
    score: float
    region: Region
    frame: int
    point: Array | None = None


def rank(
    frames: Sequence[Sequence[tuple[Region, float]]],
    cluster_iou: float = 0.5,
) -> list[Candidate]:
    """The candidates, in the order in which to ask if each one before is refused.

    Each frame votes for its best region that is still open. Votes that overlap by `cluster_iou`
    form a cluster, and the largest cluster's boxes are averaged. One frame is simply sorted.
    """
    closed: list[Box] = []
    still_open = [
        Candidate(region.box, score, region, index)
        for index, frame in enumerate(frames)
        for region, score in frame
    ]
    still_open.sort(key=lambda candidate: -candidate.score)
    ranked: list[Candidate] = []
    while len(ranked) < MAX_CANDIDATES:
        still_open = [
            candidate
            for candidate in still_open
            if all(candidate.box.iou(box) <= SAME_OBJECT_IOU for box in closed)
        ]
        if not still_open:
            break
        votes = {candidate.frame: candidate for candidate in reversed(still_open)}
        clusters = _clustered(votes.values(), cluster_iou)
        winners = max(clusters, key=lambda cluster: (len(cluster), sum(v.score for v in cluster)))
        box = Box(*np.mean([vote.box for vote in winners], axis=0).tolist())
        score = sum(vote.score for vote in winners) / len(frames)
        ranked.append(Candidate(box, score, winners[0].region, winners[0].frame))
        closed.append(box)
        still_open = [candidate for candidate in still_open if candidate not in winners]
    return ranked


def _clustered(votes: Iterable[Candidate], min_iou: float) -> list[list[Candidate]]:
    clusters: list[list[Candidate]] = []
    for vote in sorted(votes, key=lambda vote: -vote.score):
        home = next((c for c in clusters if c[0].box.iou(vote.box) > min_iou), None)
        if home:
            home.append(vote)
        else:
            clusters.append([vote])
    return clusters
