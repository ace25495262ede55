"""The pointing prior: how likely each proposal is a whole object that is pointed at."""

import math
from collections.abc import Sequence

import numpy as np

from mmec.geometry import Array
from mmec.pointing.gesture import Gesture
from mmec.regions import fan
from mmec.regions.proposals import Proposal
from mmec.regions.sam import View

WEIGHTS = {
    "aim": 1.0,
    "far": -1.0,
    "odd_size": -0.5,
    "quality": 6.0,
    "stability": 3.0,
    "on_person": -4.0,
    "cut_off": -1.5,
    "part": -1.5,
    "ragged": -1.5,
    "support": 0.3,
}
"""Log-odds for each cue."""
_DUPLICATE_IOU = 0.75


def merge(proposals: Sequence[Proposal]) -> tuple[list[Proposal], Array]:
    """Keep the best of each group of near-duplicates, and count the group."""
    kept: list[Proposal] = []
    counts: list[int] = []
    for proposal in sorted(proposals, key=lambda each: -each.quality - 0.5 * each.stability):
        twin = next((i for i, k in enumerate(kept) if k.box.iou(proposal.box) > _DUPLICATE_IOU), -1)
        if twin < 0:
            kept.append(proposal)
            counts.append(1)
        else:
            counts[twin] += 1
    return kept, np.array(counts)


def cues(
    view: View, gesture: Gesture, person: Array, proposals: Sequence[Proposal], counts: Array
) -> dict[str, Array]:
    """Each of `WEIGHTS`' cues, for every proposal."""
    grids = np.array([proposal.mask for proposal in proposals])
    masks = grids.reshape(len(proposals), -1).astype(np.float32)
    cells = masks.sum(axis=1)
    points = view.grid(view.cells).reshape(-1, 2)
    aimed = fan.likelihood(gesture, points).astype(np.float32)
    distance = fan.polar(gesture, points)[1].astype(np.float32)
    quality = np.array([proposal.quality for proposal in proposals])
    stability = np.array([proposal.stability for proposal in proposals])
    box_cells = np.array([proposal.box.area for proposal in proposals]) / view.cell_px.prod()
    log_hands = np.log(np.sqrt(box_cells * view.cell_px.prod()) / gesture.hand_px)
    on_person = masks @ person.ravel().astype(np.float32) / cells
    sides = np.array([grids[:, 0], grids[:, -1], grids[:, :, 0], grids[:, :, -1]]).any(axis=2)
    cut_off = sides.sum(axis=0)
    nearest = np.where(masks > 0, distance, np.inf).min(axis=1)
    # inside[i, j]: how much of proposal i lies in proposal j.
    inside = masks @ masks.T / cells[:, None]
    is_thing = (
        np.clip((quality - 0.6) / 0.3, 0, 1)
        * (cut_off < 2)
        * (on_person < 0.3)
        * (log_hands < math.log(5))
    )
    within = (inside > 0.85) & (cells > 1.2 * cells[:, None])
    return {
        "aim": np.log(0.7 * (masks @ aimed) / cells + 0.3 * (masks * aimed).max(axis=1) + 1e-4),
        "far": np.log1p(nearest / (2.0 if gesture.eye_ray.any() else 0.5)),
        "odd_size": (log_hands / 0.8) ** 2,
        "quality": quality,
        "stability": stability,
        "on_person": on_person,
        "cut_off": cut_off,
        "part": (within * is_thing).max(axis=1),
        "ragged": np.maximum(0.5 - cells / box_cells, 0) * 2,
        "support": np.log(counts),
    }


def logits(cues: dict[str, Array]) -> Array:
    total: Array = np.sum([WEIGHTS[name] * values for name, values in cues.items()], axis=0)
    return total
