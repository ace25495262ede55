"""The scene together with the networks that find its objects."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.media.motion import Motion
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.pointing.gesture import Gesture
from mmec.regions.detectors import Detection
from mmec.regions.finder import RegionFinder
from mmec.regions.recall import CELLS, NOTICED_CELLS, Surveyed
from mmec.regions.region import SAME_OBJECT_IOU, Region
from mmec.regions.survey import TWIN_IOU, Surveyor, cells_of
from mmec.runtime.priority import Priority
from mmec.scene.objects import Presence
from mmec.scene.scene import Located, Scene

_NEW_SHARE = 0.15  # Of an object's mask: with less in cells that changed, it was there before.
_SAME_LOOK = 0.86  # The cosine of two SigLIP features of one object, in different places.
_DETECTED_IOU = 0.5
_REDRAWN_IOU = 0.45  # From another side, a flat object's outline differs much.
_MOST_CARRIED = 4


class Perception:
    """Any thread may use it. The regions of a hold come before all else on the networks."""

    def __init__(
        self, finder: RegionFinder, scene: Scene, priority: Priority | None = None
    ) -> None:
        self.scene, self._finder, self._priority = scene, finder, priority or Priority()
        # Each keeps its last picture's encoding. The second serves a person who waits.
        self._surveyor = Surveyor(finder.sam, finder.detector, self._priority)
        self._outliner = Surveyor(finder.sam, finder.detector, self._priority)
        self._surveying, self._outlining = threading.Lock(), threading.Lock()
        self._surveyed: tuple[View, list[int]] | None = None
        self._whole: Surveyed | None = None

    def pointed_at(
        self, frame: Frame, gesture: Gesture, given: Mapping[Detection, str] | None = None
    ) -> list[Region]:
        """The likeliest objects first. `given` are an outside detector's boxes, with their ids."""
        given = given or {}
        if not given and (recalled := self.recalled(frame, gesture)):
            return recalled
        with self._priority.first():
            regions = self._finder.find(frame, gesture, list(given))
        for index, region in enumerate(regions):
            iou, name = max(((region.box.iou(d.box), given[d]) for d in given), default=(0, ""))
            regions[index] = replace(region, detection_id=name if iou > _DETECTED_IOU else "")
        return self.adopt(frame, regions)

    def recalled(self, frame: Frame, gesture: Gesture) -> list[Region]:
        """As `pointed_at`, if the last survey of the whole view can tell. Otherwise empty."""
        if not (whole := self._whole):
            return []
        with self._priority.first():
            regions = self._finder.recall(whole, frame, gesture, lambda: self.scene.shown(frame))
        return self.adopt(frame, regions) if regions else []

    def adopt(self, frame: Frame, regions: Sequence[Region]) -> list[Region]:
        """The regions that were found for a gesture, as objects of the scene."""
        return [each.measured(frame, boxed=False) for each in self.scene.adopt(frame, regions)]

    def shown(self, frame: Frame, ids: Sequence[int] | None = None) -> list[Region]:
        """Of these objects, or of those that a survey found, the ones that the frame shows."""
        if ids is None:
            return self.scene.shown(frame, lambda each: each.surveyed)
        return self.scene.shown(frame, lambda each: each.region.id in ids, thorough=True)

    def survey(self, frame: Frame) -> list[Region]:
        """All objects in the frame. They are looked for only where it shows something new."""
        with self._surveying:
            known = self.scene.shown(frame, lambda each: each.surveyed, thorough=True)
            changed = self._changes(frame, known)
            if changed is None or changed.any():
                found = self._new(frame, changed, self._surveyor)
                if changed is None and self._surveyor.look:
                    self._whole = Surveyed(self.scene.view(frame), self._surveyor.look)
                new = [r for r in found if all(r.box.iou(old.box) < TWIN_IOU for old in known)]
                adopted = self.scene.adopt(frame, new, surveyed=True)
                known = [r for _, r in sorted({r.id: r for r in (*known, *adopted[::-1])}.items())]
                self._surveyed = self.scene.view(frame), [each.id for each in known]
            return known

    def seek(self, frame: Frame, names: Sequence[str]) -> list[Region]:
        """The few objects that the detector finds likeliest under these names, with its scores as
        priors. Those that are new have no outline. They are followed, but not listed."""
        with self._surveying:
            found = self._surveyor.seek(frame.image, names)
        known = {each.id: each for each in self.scene.shown(frame)}
        adopted = self.scene.adopt(frame, found, listed=False)
        return [replace(known.get(each.id, each), prior=each.prior) for each in adopted]

    def outline(self, image: Image, boxes: Sequence[Box], close: bool = False) -> list[Region]:
        """The object in each box of any picture. The scene is left as it is."""
        with self._surveying:
            return self._surveyor.outline(image, boxes, close)

    def spot(self, frame: Frame, boxes: Sequence[Box], close: bool = False) -> list[Region]:
        """The objects in those of the boxes that hold one. They are followed, but not listed."""
        found = [each for each in self.outline(frame.image, boxes, close) if each.outlined]
        return self.scene.adopt(frame, found, listed=False)

    def identify(self, frame: Frame, box: Box) -> Region | None:
        """The object in a box from outside; None if the box is not in the picture."""
        box = box.intersection(Box(0, 0, *frame.size))
        if min(box.width, box.height) < 2:
            return None
        same = [each for each in self.scene.shown(frame) if each.box.iou(box) > SAME_OBJECT_IOU]
        if same:
            return max(same, key=lambda each: each.box.iou(box))
        with self._outlining:
            return self.scene.adopt(frame, self._outliner.outline(frame.image, [box]))[0]

    def describe(self, frame: Frame, region: Region) -> Array:
        """Its SigLIP feature, which the scene keeps."""
        if not region.feature.any():
            found = self._priority.last(
                lambda: self._finder.encoder.encode(frame.image, [region.box])
            )
            self.scene.describe(region := replace(region, feature=found[0]))
        return region.feature

    def within(self, frame: Frame, ids: Sequence[int]) -> Located:
        return Located(frame, self.shown(frame, ids))

    def locate(
        self, frame: Frame, ids: Sequence[int], survey: bool = False, exact: bool = False
    ) -> Located:
        """See `Robot.locate`. Only the first object gets a 3D box, unless they must be `exact`."""
        located = self.scene.locate(frame, ids)
        if survey and ids and located.presence is Presence.MISSING:
            self._find_carried(frame, ids[0])
        elif survey:
            self.survey(frame)
        elif exact and self.scene.carried(ids[:1]):
            self._outline_anew(located, ids[0])
        located = self.scene.locate(frame, ids)
        boxed = ids if exact else ids[:1]
        regions = [each.measured(located.frame, each.id in boxed) for each in located.regions]
        return replace(located, regions=regions)

    def _outline_anew(self, located: Located, object_id: int) -> None:
        for old in (each for each in located.regions if each.id == object_id and each.outlined):
            with self._outlining:
                [new] = self._outliner.outline(located.frame.image, [old.box])
            if new.outlined and new.box.iou(old.box) > _REDRAWN_IOU:
                self.scene.put(
                    located.frame, replace(old, box=new.box, anchor=new.anchor, mask=new.mask)
                )

    def _find_carried(self, frame: Frame, object_id: int) -> None:
        """It is the one thing that has appeared in another place since, and looks like it."""
        if not (seen := self.scene.last_seen(object_id)):
            return
        then, old = seen
        motion = Motion(self.scene.view(then), self.scene.view(frame))
        place = motion.carry(np.reshape(old.box, (2, 2)))
        if place is None or not np.isfinite(place).all():
            return
        changed = motion.changes(CELLS)
        cells_of(Box.around(place), frame.image, CELLS).grown(1).cut(changed)[:] = False
        if changed.sum() < NOTICED_CELLS:
            return
        with self._outlining:
            found = self._new(frame, changed, self._outliner)
        found = [r for r in found if r.outlined and _share(changed, r, frame) > 0.5][:_MOST_CARRIED]
        look = self.describe(then, old)
        alike = [each for each in found if self.describe(frame, each) @ look > _SAME_LOOK]
        if len(alike) == 1:
            self.scene.put(frame, replace(alike[0], id=object_id))

    def _changes(self, frame: Frame, known: Sequence[Region]) -> Array | None:
        """Where to look since the last survey; None for everywhere."""
        if not self._surveyed:
            return None
        view, ids = self._surveyed
        changed = Motion(view, self.scene.view(frame)).changes(CELLS)
        lost = not {each.id for each in known}.issuperset(ids)
        if changed.mean() > 0.5 or (lost and not changed.any()):
            return None
        changed &= lost or changed.sum() >= NOTICED_CELLS
        grown: Array = cv2.dilate(changed.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        return grown

    def _new(self, frame: Frame, changed: Array | None, surveyor: Surveyor) -> list[Region]:
        found = surveyor.survey(frame.image, changed)
        return [r for r in found if changed is None or _share(changed, r, frame) > _NEW_SHARE]


def _share(changed: Array, region: Region, frame: Frame) -> float:
    """How much of the region's mask lies in changed cells."""
    cells = cells_of(region.box, frame.image, CELLS).cut(changed).astype(np.float32)
    shares = cv2.resize(cells, region.mask.shape[::-1], interpolation=cv2.INTER_AREA)
    return float(shares[region.mask].mean())
