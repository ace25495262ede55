"""What `mmec train --model ranker` fits: the log-odds of each cue, in one small file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from mmec.errors import ModelError
from mmec.geometry import Array

SHIPPED = Path(__file__).parents[1] / "assets" / "ranker.json"
Cues = dict[str, Array]
"""Each cue's value for every candidate."""


class Weights(BaseModel):
    """`whole` tells whole objects from other proposals. `picture` tells which one is meant, and
    `space` does so where there is depth."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    format: Literal["mmec-ranker-1"] = "mmec-ranker-1"
    whole: dict[str, float]
    picture: dict[str, float]
    space: dict[str, float]

    @classmethod
    def load(cls, path: str = "") -> "Weights":
        """The shipped ones if `path` is empty."""
        file = Path(path).expanduser() if path else SHIPPED
        try:
            weights = cls.model_validate_json(file.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeError, ValidationError) as error:
            raise ModelError(f"Cannot read the ranker's weights in {file}: {error}") from error
        if path and (odd := weights._cues() ^ cls.load()._cues()):
            raise ModelError(f"The weights in {file} lack or add cues: {', '.join(sorted(odd))}.")
        return weights

    def _cues(self) -> set[str]:
        return {f"{part}.{name}" for part, cues in self if part != "format" for name in cues}


def weighed(weights: Mapping[str, float], cues: Cues) -> Array:
    logits: Array = np.sum([weights[name] * values for name, values in cues.items()], axis=0)
    return logits
