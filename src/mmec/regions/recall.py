"""A look along the ray that runs no network: what an earlier survey found there."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from mmec.geometry import Array
from mmec.media.motion import Motion
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.pointing.gesture import Gesture
from mmec.regions import fan
from mmec.regions.look import Look, promising
from mmec.regions.people import limbs_mask, without_people
from mmec.regions.sam import Grid

CELLS, NOTICED_CELLS = 64, 3
"""The grid on which two views are compared, and how many of its cells make a change."""
_IN_FAN, _PAST_TIP_HANDS = 0.15, 0.7
_CHANGED_SHARE = 0.3  # Of a mask: with more, the object has gone, or an arm hides it.


@dataclass(frozen=True, eq=False)
class Surveyed:
    """A `look` at the whole of one picture."""

    view: View
    look: Look

    def along(self, frame: Frame, gesture: Gesture, most: int) -> Look | None:
        """None if the camera has moved since, or anything in the fan but a person has."""
        look, motion = self.look, Motion(self.view, View(frame))
        if frame.size != self.view.frame.size or not motion.still:
            return None
        changed = motion.changes(CELLS)
        if (changed & _ahead(Grid(look.grid.area, CELLS), gesture)).sum() >= NOTICED_CELLS:
            return None
        changed = cv2.resize(changed.astype(np.float32), (look.grid.cells,) * 2)
        nobody = np.zeros(changed.shape, bool)
        things = without_people(look.proposals, look.grid, nobody, look.detections, gesture)
        by_box = {each.seen.box: each for each in things if each.seen}
        best = promising([each.seen for each in things if each.seen], frame, gesture)[:most]
        there = []
        for proposal in (by_box[each.box] for each in best):
            if changed[proposal.mask].mean() <= _CHANGED_SHARE:
                there.append(proposal)
            elif fan.box_likelihood(gesture, proposal.box) > _IN_FAN:
                return None
        return replace(look, proposals=there)


def _ahead(grid: Grid, gesture: Gesture) -> Array:
    """The cells of the fan in which nobody is."""
    pixels = grid.grid(grid.cells)
    past_tip = fan.polar(gesture, pixels)[1] > _PAST_TIP_HANDS
    people = cv2.dilate(limbs_mask(grid, gesture).view(np.uint8), np.ones((3, 3), np.uint8))
    cells: Array = (fan.likelihood(gesture, pixels) > _IN_FAN) & past_tip & (people == 0)
    return cells
