"""The objects that mmec knows, with ids that last while the camera moves."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from mmec.media.motion import Motion
from mmec.media.stream import Frame
from mmec.media.view import View
from mmec.regions.region import SAME_OBJECT_IOU, Region
from mmec.scene.objects import Presence, SceneObject

MAX_OBJECTS = 96
MAX_PIXELS = 16_000_000
"""Of the earlier frames that are kept, because they were the last to show some object."""
_EARLIER_VIEWS = 3  # In which objects were lost: so many are compared with each new frame.
_WHOLE = 0.5


@dataclass(frozen=True, eq=False)
class Located:
    """The `regions` that `frame` shows. `presence` is that of the object first asked for."""

    frame: Frame
    regions: Sequence[Region]
    presence: Presence = Presence.SEEN


class Scene:
    """It runs no network, and any thread may use it. New objects take their ids from `ids`."""

    def __init__(self, ids: Iterator[int]) -> None:
        self._ids = ids
        self._objects: dict[int, SceneObject] = {}  # The one longest unused first.
        self._newest: View | None = None
        self._views: deque[View] = deque(maxlen=3)
        self._motions = lru_cache(4 * _EARLIER_VIEWS)(Motion)
        self._turn = 0
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._objects)

    def view(self, frame: Frame) -> View:
        with self._lock:
            known = (*self._views, *(each.view for each in self._objects.values()))
            view = next((each for each in known if each.frame is frame), None)
            if not view:
                self._views.append(view := View(frame))
            return view

    def follow(self, frame: Frame, behind_only: bool = False) -> None:
        """Take the newest frame or, for the objects that are `behind_only`, an earlier one."""
        with self._lock:
            view = self.view(frame)
            objects = [
                each
                for each in self._objects.values()
                if each.checked_s < frame.stamp_s or not (behind_only or view is self._newest)
            ]
            # Those that were lost take turns, so that a frame's cost has a bound.
            earlier = list(dict.fromkeys(each.view for each in objects if each.presence))
            self._turn += _EARLIER_VIEWS
            due = {
                earlier[(self._turn + i) % len(earlier)] for i in range(_EARLIER_VIEWS) if earlier
            }
            self._motions.cache_clear()
            for each in objects:
                if each.presence is Presence.SEEN or each.view in due:
                    self._follow(each, view)
            self._newest = self._newest if behind_only else view
            self._forget()

    def adopt(
        self, frame: Frame, regions: Iterable[Region], listed: bool = True, surveyed: bool = False
    ) -> list[Region]:
        """The regions with ids: those of the objects that they show, or new ones."""
        with self._lock:
            view, adopted = self.view(frame), list[Region]()
            known = self.shown(frame)
            for region in regions:
                same = max(known, key=lambda each: each.box.iou(region.box), default=None)
                if same and same.box.iou(region.box) > SAME_OBJECT_IOU:
                    region = replace(region, id=same.id)
                    if all(each.id != same.id for each in adopted):
                        self._update(self._use(same.id), view, region, surveyed)
                else:
                    region = replace(region, id=next(self._ids))
                    self._objects[region.id] = SceneObject(view, replace(region, prior=0.0))
                    known.append(region)
                entry = self._objects[region.id]
                entry.surveyed |= surveyed
                entry.listed |= listed and region.objectness >= _WHOLE
                adopted.append(region)
            self._forget()
            return adopted

    def shown(
        self,
        frame: Frame,
        wanted: Callable[[SceneObject], bool] = lambda _: True,
        thorough: bool = False,
    ) -> list[Region]:
        """The known objects in any frame, by their ids.

        Of the lost ones, only those lost nearest in time are looked for, unless `thorough`.
        """
        with self._lock:
            view = self.view(frame)
            objects = [each for _, each in sorted(self._objects.items()) if wanted(each)]
            earlier = list(dict.fromkeys(each.view for each in objects if each.presence))
            earlier.sort(key=lambda each: abs(each.frame.stamp_s - frame.stamp_s))
            skipped = [] if thorough else earlier[_EARLIER_VIEWS:]
            objects = [each for each in objects if not (each.presence and each.view in skipped)]
            if view is not self._newest:
                return [region for each in objects if (region := each.within(view, self._motions))]
            for each in objects:
                if each.presence is Presence.SEEN or each.checked_s != frame.stamp_s:
                    self._follow(each, view)
            return [each.region for each in objects if each.view is view and wanted(each)]

    def locate(self, frame: Frame, ids: Sequence[int]) -> Located:
        """These objects and the listed ones, in the newest frame.

        If the camera looks away from the first, the frame is the last that showed it.
        """
        with self._lock:
            self.follow(frame)
            asked = [self._use(number) for number in ids if number in self._objects]
            first = self._objects.get(ids[0]) if ids else None
            for each in asked:
                each.listed |= each is first  # The robot speaks of it.
                if each is first or each.checked_s != frame.stamp_s:
                    self._follow(each, self.view(frame))
            presence = first.presence if first else Presence.MISSING if ids else Presence.SEEN
            if first and presence is Presence.OUT_OF_VIEW:
                frame = first.view.frame
            return Located(frame, self.shown(frame, lambda o: o.listed or o in asked), presence)

    def carried(self, ids: Collection[int]) -> list[int]:
        """Those that have moved in the picture since they were outlined."""
        with self._lock:
            return [key for key, each in self._objects.items() if key in ids and each.carried]

    def last_seen(self, object_id: int) -> tuple[Frame, Region] | None:
        with self._lock:
            entry = self._objects.get(object_id)
            return (entry.view.frame, entry.region) if entry else None

    def put(self, frame: Frame, region: Region) -> None:
        """The object with the region's id has been found there."""
        with self._lock:
            if entry := self._objects.get(region.id):
                self._update(entry, self.view(frame), region, surveyed=False)

    def describe(self, region: Region) -> None:
        """Keep the region's feature for its object."""
        with self._lock:
            if entry := self._objects.get(region.id):
                entry.region = replace(entry.region, feature=region.feature)

    def _follow(self, entry: SceneObject, view: View) -> None:
        """One that was found anew while it was lost is known twice. Its first id stays listed."""
        lost = entry.presence is not Presence.SEEN
        entry.follow(view, self._motions)
        for other in self._objects.values() if lost and not entry.presence else ():
            newer = other.region.id > entry.region.id and not other.presence
            if newer and other.region.box.iou(entry.region.box) > SAME_OBJECT_IOU:
                entry.listed |= other.listed
                other.listed = False

    def _update(self, entry: SceneObject, view: View, region: Region, surveyed: bool) -> None:
        old = entry.region
        feature = old.feature if old.feature.any() else region.feature
        if not surveyed and entry.surveyed:  # A survey knows best what is a whole object.
            region = replace(region, objectness=old.objectness, name=old.name, guess=old.guess)
        if region.outlined:
            entry.outline(view, replace(region, prior=0.0, feature=feature))
        else:
            entry.region = replace(old, guess=old.guess or region.guess)

    def _use(self, number: int) -> SceneObject:
        self._objects[number] = self._objects.pop(number)
        return self._objects[number]

    def _forget(self) -> None:
        """Objects out of sight go first, and of those the ones that were longest unused."""
        for number in sorted(self._objects, key=lambda key: not self._objects[key].presence):
            lost = {each.view for each in self._objects.values() if each.presence}
            pixels = sum(view.frame.size[0] * view.frame.size[1] for view in lost)
            if len(self._objects) <= MAX_OBJECTS and (pixels <= MAX_PIXELS or len(lost) < 3):
                return
            del self._objects[number]
