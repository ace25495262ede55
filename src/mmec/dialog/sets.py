"""Several gestures for one utterance: "this one and that one", "put this there"."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product

from mmec.correction.language.places import destination
from mmec.dialog.context import Context
from mmec.dialog.robot import Found, Query, Sample
from mmec.dialog.weighing import goes_with
from mmec.regions.region import Region

_GROUNDING_S, _LOCATING_S = 60.0, 10.0
_ARM_S = 3.0  # A hold that lasts longer is the last: nobody waits for the arm to drop.
_ALTERNATIVES, _SETS = 3, 3
_POINTED = re.compile(
    r"\b(?:(?:both|all) (?:of )?)?(?:this|that|these|those)\b.*?(?= *(?:[,.!?]|\band\b|$))",
    re.IGNORECASE,
)


async def gestures(context: Context, spoken_s: float, count: int) -> list[int]:
    """The clear holds round an utterance, in order: `count` of them, or as many as come."""

    def settled() -> bool:
        spans = context.holds.clear(spoken_s)
        last_s = max([spoken_s, *(min(each.end_s, each.start_s + _ARM_S) for each in spans)])
        return len(spans) >= count or context.now() >= last_s + context.settings.after_s

    await context.until(settled)
    return [each.id for each in context.holds.clear(spoken_s)[-count:]]


async def pointed_out(context: Context, text: str, hold_ids: Sequence[int]) -> Found | None:
    """One object for each hold, all in the newest frame; or none at all."""
    samples = await one_each(context, text, hold_ids)
    members = [[], *likeliest(samples)[:1]][-1]
    request = partial(context.robot.locate, [each.id for each in members], exact=True)
    if not (sample := await context.call(request, _LOCATING_S)):
        return None
    regions = [replace(now, prior=r.prior) for r in members if (now := sample.region(r.id))]
    regions = regions if len(regions) == len(members) else []
    phrase = " and ".join(_pointing_phrases(text))
    return Found(phrase, replace(sample, regions=regions), count=len(hold_ids))


async def one_each(context: Context, text: str, hold_ids: Sequence[int]) -> list[Sample]:
    """For each hold, its candidates with their scores as prior; nothing if one has none.

    Where the words have a phrase for each, as "this cup and that bowl" does, it counts too.
    """
    phrases, samples = _pointing_phrases(text), []
    phrases = phrases if len(phrases) == len(hold_ids) else ["this one"] * len(hold_ids)
    for phrase, hold_id in zip(phrases, hold_ids, strict=True):
        if not (pointed := await context.pointed_at(hold_id)):
            return []
        query = Query(phrase, max(hold_id, 0), pointed[-1], correcting=True)
        found = None if hold_id < 0 else await context.ground(query, _GROUNDING_S)
        samples.append(found.sample if found and found.sample.regions else pointed[-1])
    return samples


def _pointing_phrases(text: str) -> list[str]:
    text = text.rstrip(".!? ")
    return _POINTED.findall(text.removesuffix(destination(text)))


def likeliest(samples: Sequence[Sample]) -> list[list[Region]]:
    """The few likeliest ways to take another object from each sample."""
    ways = [
        list(way)
        for way in product(*(sample.regions[:_ALTERNATIVES] for sample in samples))
        if way and not any(goes_with(a, b) or goes_with(b, a) for a, b in combinations(way, 2))
    ]
    return sorted(ways, key=lambda way: -math.prod(each.prior for each in way))[:_SETS]
