"""Linear layers in 8-bit integers, for OpenVINO: twice as fast as float32 with AVX2 alone."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mmec.geometry import Array

_LEVELS = 255
_LEAST_WIDTH = 192  # Narrower layers gain nothing.
_WEIGHT_LIMIT = 63  # Without VNNI, sums of full 8-bit weights overflow.


class Int8Linear(nn.Module):
    """Each token gets its own range as it comes: in a vision transformer a few are enormous, and
    no fixed range suits both them and the rest.

    Channels are first centred and brought closer in size (SmoothQuant), going by the `mean` and
    `spread` of typical inputs.
    """

    def __init__(self, linear: nn.Linear, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        spread = spread.clamp(min=spread.median() / 2)
        smoothing = (spread / linear.weight.square().mean(0).sqrt().clamp(min=1e-5)).sqrt()
        weight = linear.weight * smoothing
        steps = weight.abs().amax(1, keepdim=True).clamp(min=1e-9) / _WEIGHT_LIMIT
        rounded = (weight / steps).round()
        self.gain, self.shift = nn.Buffer(1 / smoothing), nn.Buffer(-mean / smoothing)
        self.weight = nn.Buffer(rounded.to(torch.int8)[..., None])
        self.steps = nn.Buffer(steps[..., None])
        self.sums = nn.Buffer((rounded * steps).sum(1))
        self.bias = nn.Buffer(linear(mean))

    def forward(self, inputs: Tensor) -> Tensor:
        tokens = inputs.reshape(1, -1, inputs.shape[-1]) * self.gain + self.shift
        low = tokens.amin(-1, keepdim=True)
        step = (tokens.amax(-1, keepdim=True) - low).clamp(min=1e-6) / _LEVELS
        levels = torch.fake_quantize_per_tensor_affine((tokens - low) / step, 1.0, 0, 0, _LEVELS)
        # OpenVINO's integer convolution is twice as fast as its integer matrix product, and in
        # one dimension the transpositions cost nothing.
        product = nn.functional.conv1d(
            levels.transpose(-1, -2), self.weight.float() * self.steps
        ).transpose(-1, -2)
        return (product * step + (low * self.sums + self.bias)).reshape(*inputs.shape[:-1], -1)


@torch.no_grad()
def quantize(module: nn.Module, parts: Sequence[nn.Module], samples: Sequence[Array]) -> None:
    """Replace the linear layers in `parts` of `module`. `samples` are typical inputs."""
    layers = (layer for part in parts for layer in part.modules() if isinstance(layer, nn.Linear))
    linears = [layer for layer in layers if min(layer.weight.shape) >= _LEAST_WIDTH]
    moments: dict[nn.Module, list[Tensor]] = {linear: [] for linear in linears}

    def note(linear: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        tokens = inputs[0].flatten(0, -2)
        moments[linear].append(torch.stack([tokens.mean(0), tokens.square().mean(0)]))

    for linear in linears:
        linear.register_forward_pre_hook(note)
    for sample in samples:
        module(torch.tensor(sample))
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Linear) and layer in moments:
            mean, square = torch.stack(moments[layer]).mean(0)
            layer._forward_pre_hooks.clear()
            spread = (square - mean**2).clamp(min=1e-8).sqrt()
            module.set_submodule(name, Int8Linear(layer, mean, spread))
