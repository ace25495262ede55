"""What the parts of the dialog share."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from mmec.dialog.holds import HoldLog
from mmec.dialog.robot import Found, Outcome, Query, Robot, Sample
from mmec.dialog.settings import DialogSettings
from mmec.dialog.tasks import pause

T = TypeVar("T")
_REGIONS_S = 15.0


class Ended(Exception):
    """Ends a correction. The robot says `line`."""

    def __init__(self, outcome: Outcome, line: str) -> None:
        self.outcome, self.line = outcome, line


@dataclass
class Context:
    """`ready_since_s` is infinite while a node is missing. `blind` means a silent camera."""

    robot: Robot
    holds: HoldLog
    settings: DialogSettings
    now: Callable[[], float]
    question_ids: Iterator[int]
    ready_since_s: float = math.inf
    blind: bool = False
    said: deque[tuple[float, str]] = field(default_factory=lambda: deque(maxlen=3))

    @property
    def ready(self) -> bool:
        return self.ready_since_s < math.inf

    def say(self, line: str) -> None:
        self.said.append((self.now(), line))
        self.robot.say(line)

    async def until(self, condition: Callable[[], T], patience_s: float = math.inf) -> T:
        """Wait until `condition` gives something true, or time is up, and return what it gave."""
        deadline_s = self.now() + patience_s
        while not (result := condition()) and self.now() < deadline_s:
            await pause()
        return result

    async def sleep(self, seconds: float) -> None:
        await self.until(lambda: False, seconds)

    async def call(
        self, request: Callable[[Callable[[T | None], None]], Any], patience_s: float
    ) -> T | None:
        """The reply to one of the robot's requests; None if it fails or does not come."""
        replies: list[T | None] = []
        request(replies.append)
        await self.until(lambda: replies, patience_s)
        return replies[0] if replies else None

    async def paired(self, spoken_s: float) -> int | None:
        """The hold that goes with an utterance, once it has come or its time is up."""

        def choose() -> int | None:
            return self.holds.choose(spoken_s, self.now())

        return await self.until(choose, spoken_s + self.settings.after_s - self.now()) or choose()

    async def pointed_at(self, hold_id: int) -> list[Sample]:
        """The regions in the sampled frames of a hold; none if they never come."""
        if tapped := self.holds.tapped(hold_id):
            return [tapped]
        return await self.until(lambda: self.robot.pointed_at(hold_id), _REGIONS_S)

    async def ground(self, query: Query, patience_s: float) -> Found | None:
        """If nobody waits for the answer any longer, the work on it stops."""
        found: Found | None = None
        try:
            found = await self.call(lambda done: self.robot.ground(query, done), patience_s)
        finally:
            if not found:
                self.robot.interrupt()
        return found
