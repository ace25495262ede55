"""One object of the scene, and the search for it in another view."""

from collections import deque
from collections.abc import Callable
from enum import IntEnum

from mmec.media.motion import Motion
from mmec.media.view import View
from mmec.regions.region import Region
from mmec.scene.template import Match, Placement, Template

Motions = Callable[[View, View], Motion]
# Likenesses. `mmec bench following` shows what they let through and what they lose.
_UNCHANGED = 0.95
_GOOD = 0.9  # Look no further.
_SAME = 0.72  # Where the object is expected.
_UNEXPECTED = 0.8  # Where it was, after a motion that is not known.
_REACH = 16  # In cells: how far off a guess may be.
_TRAIL = 128


class Presence(IntEnum):
    SEEN = 0
    OUT_OF_VIEW = 1  # The camera looks elsewhere.
    MISSING = 2  # It was taken away, or something hides it.


class SceneObject:
    """`region` is the object in `view`, the newest that showed it.

    `presence` is about the view that it was last followed into. Only `listed` objects are
    published, and only `surveyed` ones are known to be all that is there.
    """

    def __init__(self, view: View, region: Region) -> None:
        self.listed = self.surveyed = False
        self._trail: deque[tuple[float, Placement]] = deque(maxlen=_TRAIL)
        self.outline(view, region)

    def outline(self, view: View, region: Region) -> None:
        """Start from a new outline."""
        self._first, self._placement = Template.cut(view, region)
        self._latest, self._outlined = self._first, self._placement
        self.view, self.region, self.presence = view, region, Presence.SEEN
        self.checked_s = view.frame.stamp_s
        self._trail.clear()
        self._trail.append((view.frame.stamp_s, self._placement))

    @property
    def carried(self) -> bool:
        """Whether it has moved in the picture since it was outlined."""
        return self._placement is not self._outlined

    def within(self, view: View, motions: Motions) -> Region | None:
        """The object in any view, be it an old one. Nothing is changed."""
        if view is self.view:
            return self.region
        _, then = min(self._trail, key=lambda step: abs(step[0] - view.frame.stamp_s))
        match = self._search(view, motions(self.view, view), then)[1]
        return self._region(view, match.placement) if match else None

    def follow(self, view: View, motions: Motions) -> None:
        """Into the newest view."""
        if view is self.view:
            return
        motion = motions(self.view, view)
        presence, match = self._search(view, motion, self._placement)
        self.checked_s = view.frame.stamp_s
        if not match:
            # Looking away does not bring back what has gone.
            if presence is not None and self.presence is not Presence.MISSING:
                self.presence = presence
            self.presence = self.presence or Presence.MISSING
            return
        # From another side, an object looks different. Under a resting camera, it must not.
        if match.likeness < _GOOD and not motion.still:
            self._latest = self._first.renewed(view, match.placement)
        self.region = self._region(view, match.placement)
        self.view, self._placement, self.presence = view, match.placement, Presence.SEEN
        self._trail.append((view.frame.stamp_s, match.placement))

    def _search(
        self, view: View, motion: Motion, start: Placement
    ) -> tuple[Presence | None, Match | None]:
        """The presence is None where the views have nothing in common."""
        template = self._latest
        if (likeness := template.likeness(view, start)) >= (_GOOD if motion.still else _UNCHANGED):
            return Presence.SEEN, Match(likeness, start)
        best, presence = Match(0.0, start), None
        for points in motion.guesses(self._placement.points):
            guess = self._placement.through(points)
            visible = guess is not None and template.in_view(view, guess)
            if presence is None:
                presence = Presence.MISSING if visible else Presence.OUT_OF_VIEW
            if guess and visible:
                best = max(best, template.near(view, guess, _REACH, _GOOD), key=_likeness)
            if best.likeness >= _GOOD:
                break
        if presence is None:  # All objects come here after a cut, so no other size is tried.
            best = template.near(view, start, _REACH, good=0)
        elif best.likeness < _SAME and self._first is not template:
            best = self._first.near(view, best.placement, 2, _GOOD)
        if best.likeness >= (_SAME if presence is not None else _UNEXPECTED):
            seen = template.in_view(view, best.placement)
            return (Presence.SEEN, best) if seen else (Presence.OUT_OF_VIEW, None)
        return presence, None

    def _region(self, view: View, placement: Placement) -> Region:
        if placement is self._placement:
            return self.region
        return self._first.region(self.region, view, placement)


def _likeness(match: Match) -> float:
    return match.likeness
