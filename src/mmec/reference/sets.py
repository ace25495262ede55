"""Words that ask for several objects: "the cup and the bowl", "both cups", "all the red ones"."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mmec.dialog.weighing import goes_with
from mmec.reference.grounding import Grounding
from mmec.reference.language.expression import Expression
from mmec.reference.picture import Sight
from mmec.regions.region import Region

_AS_WELL = 0.3  # Of the best score: with less, an object is not one of "all".
_MOST_GESTURES = 4


def gestures_for(expression: Expression) -> int:
    """How many gestures may go with the words, a destination's included."""
    counts = [each.count or _MOST_GESTURES for each in expression.targets if each.is_deictic]
    return min(sum(counts), _MOST_GESTURES) + bool(expression.place and expression.place.deictic)


def find_all(
    expression: Expression,
    sight: Sight,
    ground: Callable[[Expression, Sight], tuple[Grounding, list[Region]]],
) -> tuple[Grounding, list[Region]]:
    """The members, in the order of speech. If a phrase lacks one, its grounding and none at all:
    a part of a set would pass for the whole."""
    members: list[Region] = []
    groundings = []
    for target in expression.targets:
        own = sight if target.is_deictic else sight.without_gesture()
        excluded = [*sight.excluded, *(each.id for each in members)]
        grounding, candidates = ground(target, replace(own, excluded=excluded))
        chosen = _chosen(candidates, target, members)
        if len(chosen) < (target.count or 1):
            return replace(grounding, candidates=[]), []
        # The candidates of one phrase share a probability of 1.
        together = min(sum(each.prior for each in chosen), 1.0)
        members += [replace(r, prior=together * r.prior / chosen[0].prior) for r in chosen]
        groundings.append(grounding)
    phrase = " and ".join(each.phrase for each in expression.targets)
    return replace(groundings[0], expression=replace(expression, phrase=phrase)), members


def _chosen(
    candidates: Sequence[Region], target: Expression, members: Sequence[Region]
) -> list[Region]:
    chosen: list[Region] = []
    for each in candidates:
        if not any(goes_with(each, r) or goes_with(r, each) for r in (*members, *chosen)):
            chosen.append(each)
    if target.count:
        return chosen[: target.count]
    return [each for each in chosen if each.prior >= _AS_WELL * chosen[0].prior]
