"""Which frames are searched for people and faces. It runs beside the detectors, not the head."""

from collections.abc import Callable
from typing import NamedTuple

from mmec.geometry import Box, Image
from mmec.laser.change import Calm
from mmec.media.stream import Frame

_SILENCE_S = 2.0  # A laser that has died must not stop the tracking of hands.
_CELLS_IN_DOT = 8


class Needs(NamedTuple):
    """What the laser tells the watch: see `LaserState.msg`. At rest, the last two are set."""

    wants_people: bool
    watching: bool
    still_since: float | None
    dot: Box | None


class Word(NamedTuple):
    """Everyone in one frame: see `People.msg`."""

    stamp_s: float
    boxes: list[Box]
    still_since: float = 0.0


class Watch:
    def __init__(
        self,
        find_people: Callable[[Frame], list[Box]],
        find_faces: Callable[[Image, Box], list[Box]],
        report: Callable[[Word], None],
    ) -> None:
        self._find_people, self._find_faces, self._report = find_people, find_faces, report
        self._before_turn: tuple[Frame, float] | None = None
        self._size: tuple[int, int] | None = None
        self._searched: tuple[Needs, Calm] | None = None
        self._faces: list[Box] = []

    def check(self, frame: Frame, needs: Needs, needs_age_s: float) -> bool:
        """True if the frame is no use for tracking: the head is away, or the detectors had it."""
        if needs_age_s > _SILENCE_S:
            return False
        early = 0 < (needs.still_since or 0.0) - frame.stamp_s < _SILENCE_S
        resized, self._size = frame.size != self._size, frame.size
        if not needs.wants_people:
            if resized:
                self._find_people(frame)  # A new size's first run is too slow for a request.
            # With a head that is lost or moved by others, there is no rest to wait for.
            away = not needs.watching or early
            if not away:
                self._before_turn = (frame, needs.still_since) if needs.still_since else None
            return away
        if self._before_turn:  # While the head turns: who may be out of view afterward.
            (before, rest), self._before_turn = self._before_turn, None
            self._tell(before, self._find_people(before), rest)
        elif needs.still_since is not None and needs.dot and not early:
            people, dot = self._find_people(frame), frame.mount.view_box(needs.dot)
            if not any(box.contains(dot.center) for box in people):
                people = [*people, *self._faces_at(frame, needs, dot)]
            self._tell(frame, people, needs.still_since)
        return True

    def _tell(self, frame: Frame, boxes: list[Box], rest: float) -> None:
        picture = Box(0, 0, *frame.size)
        own = [frame.mount.own_box(box.intersection(picture)) for box in boxes]
        self._report(Word(frame.stamp_s, own, rest))

    def _faces_at(self, frame: Frame, needs: Needs, dot: Box) -> list[Box]:
        """They are searched for at each rest, and again whenever something changes there."""
        if not self._searched or self._searched[0] != needs:
            self._searched = needs, Calm(dot.grown(dot.width / 2), dot.width / _CELLS_IN_DOT)
        if self._searched[1].has_changed(frame.image, frame.stamp_s):
            self._faces = self._find_faces(frame.image, dot)
        return self._faces
