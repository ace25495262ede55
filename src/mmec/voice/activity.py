"""Voice-activity detection, with Silero's network run in OpenVINO."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from mmec.errors import ModelError
from mmec.geometry import Array
from mmec.runtime.compiled import Compiled

CHUNK = 512
"""Samples in each step: 32 ms."""
_CONTEXT = 64


def extra_folder(package: str) -> Path:
    """Where a package of the `voice` extra is. Importing `silero_vad` would import torch."""
    spec = find_spec(package)
    if not (spec and spec.origin):
        raise ModelError(
            f"Speech needs the package '{package}'. In mmec's checkout, run "
            "`.venv/bin/pip install -e '.[voice]'`."
        )
    return Path(spec.origin).parent


class Activity:
    """Called with each chunk in turn, it gives the chance that someone speaks."""

    def __init__(self) -> None:
        path = extra_folder("silero_vad") / "data" / "silero_vad_16k_sequence.onnx"
        self._network = Compiled(path, 1)
        self.reset()

    def reset(self) -> None:
        self._state = [np.zeros((1, 1, 128), np.float32)] * 2
        self._window = np.zeros(_CONTEXT, np.float32)

    def __call__(self, chunk: Array) -> float:
        self._window = np.concatenate([self._window[-_CONTEXT:], chunk])
        chance, *self._state = self._network(self._window[None], *self._state)
        return float(chance[0])
