"""The lines of the conversation, as the page shows them."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, Literal

Who = Literal["person", "robot", "note"]
_LINES = 100
_CHARACTERS = 1000


class Conversation:
    """Any thread may call it."""

    def __init__(self) -> None:
        self._lines: deque[tuple[int, Who, str]] = deque(maxlen=_LINES)
        self._ids = count(time.time_ns() // 10**6)  # Those of a restarted console are new too.

    def add(self, who: Who, text: str) -> None:
        self._lines.append((next(self._ids), who, text[:_CHARACTERS]))

    @contextmanager
    def if_done(self, text: str) -> Iterator[None]:
        """The person's line if the block succeeds, ahead of any reply that came meanwhile."""
        number = next(self._ids)
        yield
        self._lines.append((number, "person", text[:_CHARACTERS]))

    def as_json(self) -> list[dict[str, Any]]:
        lines = sorted(self._lines.copy())
        return [{"id": number, "who": who, "text": text} for number, who, text in lines]
