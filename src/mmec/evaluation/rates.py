"""Shares, with 95% intervals."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

Z_95 = 1.959964


@dataclass(frozen=True)
class Rate:
    """`hits` of `count`. The share and its interval are None where there is nothing to count."""

    hits: int
    count: int
    share: float | None
    low: float | None
    high: float | None


def rate(results: Iterable[tuple[Hashable, bool]]) -> Rate:
    """The share of true results, each of which comes with the recording that it is about.

    The interval is Wilson's. Three wordings on one photo are not three trials, so the count is
    first divided by the design effect: how much more the share varies between recordings than it
    would if all results were independent.
    """
    groups: dict[Hashable, list[bool]] = defaultdict(list)
    for recording, result in results:
        groups[recording].append(result)
    hits, count = sum(map(sum, groups.values())), sum(map(len, groups.values()))
    if not count:
        return Rate(0, 0, None, None, None)
    share = hits / count
    trials = float(len(groups))
    if spread := sum((sum(group) - share * len(group)) ** 2 for group in groups.values()):
        trials = count * min(count * share * (1 - share) / spread, 1)
    pull = Z_95**2 / trials
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Rate(hits, count, *(round(abs(x), 4) for x in (share, middle - half, middle + half)))
