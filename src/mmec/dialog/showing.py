"""Showing the person an object: where it is now, with the beam, in a picture and in words."""

from collections.abc import Sequence
from functools import partial

from mmec.dialog.context import Context
from mmec.dialog.robot import Beam, Sample
from mmec.dialog.search import LOCATING_S, Failed
from mmec.regions.region import Region
from mmec.scene.objects import Presence

_LIGHTING_S = 6.0  # After this long without word from the laser, confirm by picture.
_DESCRIBING_S = 1.0
HIDDEN_S = 2.0  # A passer-by or a hand hides an object no longer than this.
_AGAIN_S = 0.4
_MOST_LISTED = 3


async def locate(
    context: Context, ids: Sequence[int], patience_s: float = HIDDEN_S, exact: bool = False
) -> Sample:
    """The objects in the newest frame. If the first is missing, it gets a moment to reappear,
    and is then looked for elsewhere."""
    deadline_s, waited = context.now() + patience_s, False
    while True:
        last = context.now() >= deadline_s
        request = partial(context.robot.locate, ids, survey=last and waited, exact=exact)
        sample: Sample | None = await context.call(request, LOCATING_S)
        if not sample:
            raise Failed
        if sample.region(ids[0]) or last:
            return sample
        await context.sleep(_AGAIN_S)
        waited = True


async def light(context: Context, sample: Sample, region: Region) -> Beam:
    if sample.presence is not Presence.SEEN:  # The beam needs a picture of it that is new.
        return Beam()
    beam: Beam | None = await context.call(
        partial(context.robot.light, sample, region), _LIGHTING_S
    )
    if not beam:
        context.robot.unlight()
    return beam or Beam(refusal="the laser does not answer")


async def describe(context: Context, sample: Sample, ids: Sequence[int]) -> str:
    """Empty if the words do not come soon."""
    words: str | None = await context.call(
        partial(context.robot.describe, sample, ids), _DESCRIBING_S
    )
    return words or ""


def listed(regions: Sequence[Region]) -> str:
    """As "the red cup and the bowl" or, if such words would not tell them apart, "these 4"."""
    words = [each.description for each in regions]
    if len(set(words) - {"", "this one"}) < len(words) or len(words) > _MOST_LISTED:
        return "these two" if len(words) == 2 else f"these {len(words)}"
    return f"{', '.join(words[:-1])} and {words[-1]}"
