"""Networks in torch: the GPU path, and the reference that exports are tested against."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

import torch
from transformers.utils import logging

from mmec.geometry import Array
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Network, Recipe

EVERY_LAYER = "."


@dataclass(frozen=True)
class Blueprint:
    """A module that takes tensors and returns a tuple of tensors, and how to export it.

    `shapes` has one shape for each input, with -1 where the size varies; without it the shapes
    are those of `example`. Layers whose names match `int8_weights` take a quarter of the memory.
    The linear layers of `int8_parts` compute in int8, and so do the convolutions whose names match
    `int8_convolutions`. Both need `samples`: typical values of the one input.
    """

    module: torch.nn.Module
    example: tuple[torch.Tensor, ...]
    shapes: Sequence[Sequence[int]] | None = None
    int8_weights: str = ""
    int8_parts: Sequence[torch.nn.Module] = ()
    int8_convolutions: str = ""
    samples: Sequence[Array] = ()


def build(recipe: Recipe) -> Blueprint:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    blueprint: Blueprint = resolve_name(recipe.builder)(
        model_folder(recipe.source), **recipe.options
    )
    blueprint.module.eval()
    return blueprint


def torch_network(recipe: Recipe, device: str) -> Network:
    """The network in float32, on `device`."""
    module = build(recipe).module.to(device)

    @torch.inference_mode()
    def run(*inputs: Array) -> list[Array]:
        outputs = module(*(torch.tensor(array, device=device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]

    return run
