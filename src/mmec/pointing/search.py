"""Finding people and hands in one picture."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from mmec.geometry import length, unit
from mmec.pointing.arms import Sighting, arms
from mmec.pointing.bodies import WRISTS, Body, BodyFinder
from mmec.pointing.cues import POINTING, index_shape, pointing_score
from mmec.pointing.hands import INDEX, WRIST, Hand, HandFinder
from mmec.pointing.window import Pyramid, Window

MAX_BODIES = 3
MAX_HANDS = 4
MIN_SCORE = 0.5
_MIN_DETECTION = 0.3  # Low, since the landmark network then checks each detection.
_CLOSE_UP = 0.16  # A hand that spans this much of the picture leaves no room for a body.
Part = TypeVar("Part", Hand, Body)


class Search:
    def __init__(self, folder: str, threads: int) -> None:
        self.bodies = BodyFinder(folder, threads)
        self.hands = HandFinder(folder, threads)

    def everything(self, picture: Pyramid, known: Sighting) -> Sighting:
        """A thorough search, for a photo or a scene at rest."""
        bodies = known.bodies + self.new_bodies(picture, picture.whole, known.bodies)
        if not bodies:
            for window in closer_windows(picture):
                bodies += self.new_bodies(picture, window, bodies)
        hands = known.hands + self.new_hands(picture, picture.whole, known.hands)
        for body in bodies:
            for side in (0, 1):
                hands += self.hand_of(picture, body, side, hands)
        if not hands:
            for window in closer_windows(picture):
                hands += self.new_hands(picture, window, hands)
        sighting = self.with_pointers_body(picture, Sighting(bodies, hands))
        if any(arm.hand and (arm.limb or pointing_score(arm) > POINTING) for arm in arms(sighting)):
            return sighting
        return self._wearers_hand(picture, sighting)

    def with_pointers_body(self, picture: Pyramid, known: Sighting) -> Sighting:
        """Look behind a pointing hand for its body, which is often misread beside another."""
        lone = (arm for arm in arms(known) if not arm.limb and pointing_score(arm) > POINTING)
        hand = next((arm.hand for arm in lone), None)
        if not hand or hand.span > _CLOSE_UP * picture.size.max():
            return known
        for window in self._windows_behind(picture, hand):
            body = self.bodies.read(picture, self.bodies.read(picture, window).window)
            if any(arm.hand and arm.limb for arm in arms(Sighting((body,), (hand,)))):
                return Sighting(distinct([body, *known.bodies])[:MAX_BODIES], known.hands)
        return known

    def _windows_behind(self, picture: Pyramid, hand: Hand) -> Iterator[Window]:
        wrist = hand.points[WRIST]
        back = hand.span * unit(wrist - hand.points[INDEX][0])
        yield Window.upright(wrist + np.array([2.5 * back[0], 2 * hand.span]), 13 * hand.span)
        head = Window.upright(wrist + 2 * back - (0, hand.span), 7 * hand.span)
        yield from self.bodies.people(picture, head, 0.2)[:2]

    def _wearers_hand(self, picture: Pyramid, known: Sighting) -> Sighting:
        """A last look, for a hand that points into the picture from below.

        Seen from behind and in a sleeve it is often read upside down, unless the view is turned.
        """
        size = 0.54 * picture.size.max()
        for x, slant in ((0.5, -1), (0.5, 1), (0.35, -1), (0.7, -1), (0.3, 1), (0.65, 1)):
            window = Window(picture.size * (x, 0.76), size, unit(np.array([slant, -1.0])))
            for hand in self.new_hands(picture, window, ()):
                if index_shape(hand) > 0.8 and hand.points[INDEX][-1, 1] < hand.points[WRIST, 1]:
                    return Sighting(known.bodies, distinct([hand, *known.hands]))
        return known

    def new_bodies(
        self, picture: Pyramid, within: Window, known: tuple[Body, ...]
    ) -> tuple[Body, ...]:
        windows = self.bodies.people(
            picture, within, _MIN_DETECTION if within is picture.whole else 0.5
        )
        return _read_new(self.bodies, picture, windows, known, MAX_BODIES)

    def new_hands(
        self, picture: Pyramid, within: Window, known: tuple[Hand, ...]
    ) -> tuple[Hand, ...]:
        windows = self.hands.palms(picture, within, _MIN_DETECTION)
        return _read_new(self.hands, picture, windows, known, MAX_HANDS)

    def hand_of(
        self, picture: Pyramid, body: Body, side: int, known: tuple[Hand, ...]
    ) -> tuple[Hand, ...]:
        """A second look, round one wrist, for a hand too small to be seen in the whole picture."""
        guess = body.hand_window(side)
        if body.seen[WRISTS[side]] < 0.2 or any(_covers(hand.window, guess) for hand in known):
            return ()
        found = self.new_hands(picture, Window(guess.center, 2.2 * guess.size, guess.up), known)
        return found or _read_new(self.hands, picture, [guess], known, MAX_HANDS)


def closer_windows(picture: Pyramid) -> Iterator[Window]:
    """Overlapping squares that cover the picture, in which small things are large enough."""
    size = 0.58 * picture.size.max()
    xs, ys = (
        np.linspace(size / 2, side - size / 2, 3 if side > 1.6 * size else 2)
        if side > 1.05 * size
        else [side / 2]
        for side in picture.size
    )
    return (Window.upright(np.array([x, y]), size) for y in ys for x in xs)


def distinct(parts: Iterable[Part]) -> tuple[Part, ...]:
    """The parts that are probably real, each once."""
    kept: list[Part] = []
    for part in parts:
        if part.score > MIN_SCORE and not any(part.overlaps(other) for other in kept):
            kept.append(part)
    return tuple(kept)


def _read_new(
    finder: HandFinder | BodyFinder,
    picture: Pyramid,
    windows: list[Window],
    known: tuple[Part, ...],
    limit: int,
) -> tuple[Part, ...]:
    """Read each window that shows nothing known: twice, since the first reading frames it."""
    parts: tuple[Any, ...] = known
    for window in windows[:limit]:
        if len(parts) < limit and not any(_covers(part.window, window) for part in parts):
            first = finder.read(picture, window)
            if first.score > 0.1:
                second = finder.read(picture, first.window)
                parts = distinct([*parts, second, first])
    return parts[len(known) :]


def _covers(known: Window, window: Window) -> bool:
    return length(known.center - window.center) < 0.2 * max(known.size, window.size)
