"""Jobs that wait, written as coroutines and run on the dialog's own clock, which may be a bag's."""

from collections.abc import Coroutine, Generator
from types import coroutine
from typing import Any


class Task:
    """Runs `job` until it waits, and on from there at each `advance`."""

    def __init__(self, job: Coroutine[Any, Any, None]) -> None:
        self._job, self.over = job, False

    def advance(self) -> None:
        try:
            if not self.over:
                self._job.send(None)
        except StopIteration:
            self.over = True

    def cancel(self) -> None:
        """The job's `finally` blocks run, and a reply that comes later does nothing."""
        self.over = True
        self._job.close()


@coroutine
def pause() -> Generator[None, None, None]:
    """Wait for the next `advance`."""
    yield


def nothing() -> Task:
    """A task that is over."""

    async def job() -> None:
        pass

    task = Task(job())
    task.advance()
    return task
