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


@dataclass(frozen=True)
class Change:
    """Two shares of the same `count` results. The interval is that of `after` less `before`."""

    count: int
    won: int
    lost: int
    before: float
    after: float
    low: float
    high: float


def paired_change(results: Iterable[tuple[Hashable, bool, bool]]) -> Change:
    """Each of at least one result is its recording, and whether it was right before and after.

    The interval is Bonett and Price's for paired shares: Wald's, after one win and one loss have
    been added. As in `rate`, the counts are first divided by the design effect.
    """
    groups: dict[Hashable, list[int]] = defaultdict(list)
    right = 0
    for recording, before, after in results:
        groups[recording].append(after - before)
        right += before
    steps = [step for group in groups.values() for step in group]
    count, won, lost = len(steps), steps.count(1), steps.count(-1)
    mean = (won - lost) / count
    effect = count / len(groups)
    if alone := sum((step - mean) ** 2 for step in steps):
        effect = max(
            sum((sum(each) - mean * len(each)) ** 2 for each in groups.values()) / alone, 1
        )
    trials = count / effect + 2
    up, down = (won / effect + 1) / trials, (lost / effect + 1) / trials
    half = Z_95 * math.sqrt((up + down - (up - down) ** 2) / trials)
    ends = max(up - down - half, -1), min(up - down + half, 1)
    return Change(
        count, won, lost, *(round(x, 4) for x in (right / count, right / count + mean, *ends))
    )
