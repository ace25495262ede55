"""Urgent and patient work on one process's networks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from mmec.runtime.compiled import Cancelled, cancel_running

Result = TypeVar("Result")


class Priority:
    """One user of the networks at a time."""

    def __init__(self) -> None:
        self._networks, self._gate = threading.Lock(), threading.Lock()

    @contextmanager
    def first(self) -> Iterator[None]:
        """Take them from a `last` job, even in the middle of a run."""
        with self._gate:
            while not self._networks.acquire(timeout=0.002):
                cancel_running()
            try:
                yield
            finally:
                self._networks.release()

    def last(self, job: Callable[[], Result]) -> Result:
        """Run `job` when nothing else does, and again if it was cut short."""
        while True:
            with self._gate:
                self._networks.acquire()
            try:
                with suppress(Cancelled):
                    return job()
            finally:
                self._networks.release()
