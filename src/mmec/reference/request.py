"""One line of `mmec ground --batch`."""

from typing import Annotated, Self

from pydantic import BaseModel, StringConstraints, model_validator

from mmec.media.stream import Excerpt
from mmec.reference.reasoning.oracle import Scene


class Request(BaseModel):
    expression: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    file: str | None = None
    scene: Scene | None = None
    image_topic: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.file is None) == (self.scene is None):
            raise ValueError("give either file or scene")
        return self

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(image_topic=self.image_topic)
