"""The console's server, and the actions that its page can ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictBool, TypeAdapter

from mmec.console.access import Access
from mmec.console.settings import ConsoleSettings
from mmec.console.site import STATIC, Site, Subject
from mmec.errors import SettingError

_Id = Annotated[int, Field(ge=0, lt=1 << 64)]
"""The page holds ids as strings, since JavaScript's numbers would round them."""


class Say(BaseModel):
    action: Literal["say"]
    text: Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]


class Answer(BaseModel):
    action: Literal["answer"]
    id: _Id
    yes: StrictBool


class Select(BaseModel):
    action: Literal["select"]
    id: _Id


class Forget(BaseModel):
    action: Literal["forget"]
    name: Annotated[str, Field(pattern=r"^[^\x00]+$")]


class LaserOff(BaseModel):
    action: Literal["laser_off"]


Action = Say | Answer | Select | Forget | LaserOff
_ACTIONS: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="action")])


class Console(Site[Action]):
    def __init__(self, settings: ConsoleSettings, robot: Subject[Action]) -> None:
        address, access = (settings.console_address, settings.console_port), Access(settings)
        try:
            super().__init__(address, access, STATIC, robot, _ACTIONS)
        except OSError as error:
            raise SettingError(
                f"The console cannot listen on {settings.console_address}:{settings.console_port}: "
                f"{error.strerror}. Choose another 'console_port' or 'console_address'."
            ) from error
