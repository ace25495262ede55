"""Requests and orders to switch off travel apart, and either can overtake the other."""

import math

_OVERTAKING_S = 0.25  # Later than this, a sender's clock is more likely to be off.


class Order:
    """`sent_s` is on the sender's clock, and `now` on this host's."""

    def __init__(self) -> None:
        self._request = self._off = -math.inf, -math.inf

    def admits_request(self, sent_s: float, now: float) -> bool:
        """False for a request that was sent before an off that is here already."""
        if _was_overtaken(sent_s, now, *self._off):
            return False
        self._request = sent_s, now
        return True

    def admits_off(self, sent_s: float, now: float) -> bool:
        """False for an off that was sent before a request that is here already."""
        if _was_overtaken(sent_s, now, *self._request):
            return False
        self._off = sent_s, now
        return True


def _was_overtaken(sent_s: float, now: float, other_sent_s: float, other_came_s: float) -> bool:
    return 0 < other_sent_s - sent_s < 4 * _OVERTAKING_S and now - other_came_s < _OVERTAKING_S
