"""The file that holds the state machine's weights."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file

from mmec.errors import ModelError
from mmec.reference.reasoning.machine import INITIAL, Weights

SHIPPED = Path(__file__).parents[2] / "assets" / "machine.safetensors"


def load_weights(file: str = "") -> Weights:
    path = Path(file).expanduser() if file else SHIPPED
    try:
        weights = load_file(path)
    except (OSError, SafetensorError) as error:
        raise ModelError(f"Cannot read the weights '{path}': {error}") from error
    if {k: v.shape for k, v in weights.items()} != {k: (len(v),) for k, v in INITIAL.items()}:
        raise ModelError(f"'{path}' is not a file that `mmec train --model reference` wrote.")
    return weights
