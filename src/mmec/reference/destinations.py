"""From the words for a destination to a spot: pointed at, on a surface, or by an object."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from mmec.correction.language.english import HERE, PREPOSITION, pattern
from mmec.geometry import Array
from mmec.pointing.gesture import EYE
from mmec.pointing.space import measured_aim
from mmec.reference.inventory import Inventory
from mmec.reference.language import lexicon
from mmec.reference.language.expression import Expression, Kind, Place
from mmec.reference.language.parser import Parser
from mmec.reference.picture import Sight
from mmec.regions.region import Region
from mmec.space.places import spot_by, spot_on
from mmec.space.pointed import pointed_spot
from mmec.space.surfaces import Spot

_ALONE, _MOST_ALONE = pattern(rf"{PREPOSITION}\b|{HERE}$"), 8
_TO = pattern(r"(?:to|towards?|at) (?!the (?:left|right) of)")
_TABLES = ("table", "counter")
_WHOLE, _LARGEST_SHARE = 0.5, 0.1  # Anything that fills more of the picture is furniture.


def destination_in(
    text: str, expression: Expression, parser: Parser, names: Collection[str]
) -> str:
    """The words for it, if it is worth a look: not for "to the kitchen", or "to me".

    They may stand alone, as an answer to the robot's own "Where?" does.
    """
    place, words = expression.place, text.strip(" .!")
    if not place and _ALONE.match(words) and len(words.split()) <= _MOST_ALONE:
        place = None if expression.refers(names) else parser.place(words, names)
    if not place:
        return ""
    named = [_in_reach(each, place, names) for each in place.anchors]
    return place.phrase if place.deictic or (named and all(named)) else ""


def find_spot(
    place: Place,
    sight: Sight,
    inventory: Inventory,
    ground: Callable[[Expression, Sight], Region | None],
) -> tuple[Sight, Spot | None]:
    """The spot, and the sight whose frame shows it. `ground` finds one object."""
    surfaces = [each for each in place.anchors if _is(each, "floor", *_TABLES)]
    if place.deictic and not place.anchors and sight.regions and not sight.hold:  # A tap.
        return sight, spot_by(sight.frame, "on", sight.regions[:1])
    if place.deictic and len(surfaces) == len(place.anchors):
        return _pointed(sight)
    sight = sight.as_pointed(True) if place.deictic else sight.without_gesture()
    frame = sight.frame

    def others() -> list[Region]:
        most = _LARGEST_SHARE * frame.size[0] * frame.size[1]
        regions = [thing.segment for thing in inventory.update(frame)]
        return [each for each in regions if each.objectness >= _WHOLE and each.area < most]

    onto = place.relation == "on" or place.phrase.lower().startswith("to the ")
    if surfaces and onto and place.relation in ("on", "near") and frame.depth is not None:
        plain = [step.kind for step in surfaces[0].steps] == [Kind.NAME]
        if plain and (spot := spot_on(frame, not _is(surfaces[0], "floor"), others())):
            return sight, spot
    anchors: list[Region] = []
    for expression in place.anchors:
        taken = [each.id for each in anchors]
        if not (anchor := ground(expression, replace(sight, excluded=taken))):
            return sight, None
        anchors.append(anchor)
    if not anchors:
        return sight, None
    speaker = None if place.viewer == "robot" else _speaker(sight)
    mirrored = place.viewer == "speaker" and speaker is None
    return sight, spot_by(frame, place.relation, anchors, others(), speaker, mirrored)


def _in_reach(anchor: Expression, place: Place, names: Collection[str]) -> bool:
    """An unknown noun is an object after "next to", but may be a room after "to" or "in"."""
    name = anchor.target.name if anchor.target else ""
    if anchor.refers(names) or _is(anchor, "floor"):
        return True
    beside = place.relation != "on" and not _TO.match(place.phrase)
    return bool(name) and not lexicon.is_place(name) and (beside or lexicon.is_everyday(name))


def _is(anchor: Expression, *kinds: str) -> bool:
    name = anchor.target.name if anchor.target else ""
    return any((lexicon.agreement("name", kind, name) or 0) >= lexicon.SYNONYM for kind in kinds)


def _pointed(sight: Sight) -> tuple[Sight, Spot | None]:
    """In the frame of the hold that agrees best with the others: depth may lag behind the arm."""
    seen = [(Sight(each[0], [each]), spot) for each in sight.hold if (spot := pointed_spot(*each))]
    measured = [each for each in seen[::-1] if each[1].point is not None]
    if not measured:
        return seen[-1] if seen else (sight, None)
    return measured[_most_central([spot.point for _, spot in measured])]


def _most_central(points: Sequence[Array | None]) -> int:
    table = np.array(points)
    return int(np.linalg.norm(table[:, None] - table, axis=2).sum(axis=1).argmin())


def _speaker(sight: Sight) -> Array | None:
    aim = measured_aim(*sight.hold[-1]) if sight.hold else None
    return aim.joints[EYE] if aim and np.isfinite(aim.joints[EYE]).all() else None
