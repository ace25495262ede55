"""Learning and forgetting. The robot says that it has done either only once that is on disk."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from mmec.dialog.context import Context
from mmec.dialog.robot import Question
from mmec.dialog.tasks import Task
from mmec.regions.region import Region

_PATIENCE_S = 60.0


class Lessons:
    """One at a time, so that "forget that" comes after the lesson that it means."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._tasks: deque[Task] = deque()

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def learn(self, name: str, confirmed: Question, refused: Sequence[Region]) -> None:
        self._tasks.append(Task(self._learn(name, confirmed, refused)))

    def forget(self, name: str | None, otherwise: Callable[[], None]) -> None:
        """`otherwise` is called if there is no such lesson: the words were not meant for mmec."""
        self._tasks.append(Task(self._forget(name, otherwise)))

    def advance(self) -> None:
        while self._tasks:
            self._tasks[0].advance()
            if not self._tasks[0].over:
                break
            self._tasks.popleft()

    async def _learn(self, name: str, confirmed: Question, refused: Sequence[Region]) -> None:
        request = partial(self._context.robot.learn, name, confirmed, refused)
        saved: bool | None = await self._context.call(request, _PATIENCE_S)
        outcome = "I will remember it." if saved else "But I could not save it, and will forget."
        self._context.say(f"Got it, that is {confirmed.label}. {outcome}")

    async def _forget(self, name: str | None, otherwise: Callable[[], None]) -> None:
        request = partial(self._context.robot.forget, name)
        forgotten: str | None = await self._context.call(request, _PATIENCE_S)
        if forgotten:
            what = forgotten if name else f"what I just learned about {forgotten}"
            self._context.say(f"Okay, I have forgotten {what}.")
            return
        if forgotten is None:
            self._context.say("Sorry, I could not forget that.")
        otherwise()
