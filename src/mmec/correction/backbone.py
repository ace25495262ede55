"""`transformers`' T5, run on embeddings, with VL-T5's position bias and low-rank adapters."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention
from torch.nn.utils import parametrize
from transformers import T5Model

MASKED = -1e4
_ENCODER_RANK, _DECODER_RANK = 32, 16


class _LowRank(nn.Module):
    """LoRA, in units of the weight's own spread, which differs widely between T5's layers."""

    def __init__(self, weight: Tensor, rank: int) -> None:
        super().__init__()
        rows, columns = weight.shape
        self.down = nn.Parameter(torch.randn(rank, columns) / columns**0.5)
        self.up = nn.Parameter(torch.zeros(rows, rank))
        self._scale = 16 * float(weight.std())

    def forward(self, weight: Tensor) -> Tensor:
        return weight + (self._scale * self.up) @ self.down


class Backbone(nn.Module):
    """Only the adapters train. Masks are true for real tokens and false for padding."""

    distance_bias: Tensor

    def __init__(self, folder: Path) -> None:
        super().__init__()
        t5: Any = T5Model.from_pretrained(folder, dtype=torch.float32).requires_grad_(False)
        self.width: int = t5.config.d_model
        self.embed = t5.shared
        self.encoder, self.encoder_norm = t5.encoder.block, t5.encoder.final_layer_norm
        self.decoder, self.decoder_norm = t5.decoder.block, t5.decoder.final_layer_norm
        for blocks, rank in ((self.encoder, _ENCODER_RANK), (self.decoder, _DECODER_RANK)):
            for layer in [layer for layer in blocks.modules() if isinstance(layer, nn.Linear)]:
                parametrize.register_parametrization(layer, "weight", _LowRank(layer.weight, rank))
        # A table by distance: T5 finds its buckets with logarithms, which bfloat16 would shift.
        self._reach: int = t5.config.relative_attention_max_distance
        bias = self.encoder[0].layer[0].SelfAttention.compute_bias(*[2 * self._reach + 1] * 2)
        self.register_buffer("distance_bias", bias[0, :, self._reach].T.clone(), persistent=False)

    def merge(self) -> None:
        """Fold the adapters into the weights, so that they cost nothing to run."""
        for layer in [layer for layer in self.modules() if parametrize.is_parametrized(layer)]:
            parametrize.remove_parametrizations(layer, "weight")

    def encode(self, text: Tensor, regions: Tensor, mask: Tensor) -> Tensor:
        """Text, then regions. A pair that includes a region gets no position bias."""
        place = torch.arange(text.shape[1], device=text.device)
        distance = (place[None] - place[:, None]).clamp(-self._reach, self._reach) + self._reach
        bias = self.distance_bias[distance].permute(2, 0, 1)
        bias = pad(bias, (0, regions.shape[1], 0, regions.shape[1])) + _padding_bias(mask)
        states = torch.cat([text, regions], 1)
        for block in self.encoder:
            own, feed_forward = block.layer
            states = feed_forward(_attend(own, own.SelfAttention, states, None, bias))
        encoded: Tensor = self.encoder_norm(states)
        return encoded

    def decode(self, queries: Tensor, encoded: Tensor, mask: Tensor) -> Tensor:
        """All of `queries` in one pass, each seeing those before it."""
        steps, padding, states = queries.shape[1], _padding_bias(mask), queries
        causal = torch.full((1, 1, steps, steps), MASKED, device=queries.device).triu(1)
        for block in self.decoder:
            own, cross, feed_forward = block.layer
            states = _attend(own, own.SelfAttention, states, None, causal)
            states = feed_forward(_attend(cross, cross.EncDecAttention, states, encoded, padding))
        decoded: Tensor = self.decoder_norm(states)
        return decoded


def _padding_bias(mask: Tensor) -> Tensor:
    return (1 - mask[:, None, None].float()) * MASKED


def _attend(layer: Any, heads: Any, states: Tensor, memory: Tensor | None, bias: Tensor) -> Tensor:
    normed = layer.layer_norm(states)
    memory = normed if memory is None else memory
    query, key, value = (
        projected.unflatten(-1, (heads.n_heads, heads.key_value_proj_dim)).transpose(1, 2)
        for projected in (heads.q(normed), heads.k(memory), heads.v(memory))
    )
    mixed = scaled_dot_product_attention(query, key, value, bias.to(query.dtype), scale=1.0)
    result: Tensor = states + layer.dropout(heads.o(mixed.transpose(1, 2).flatten(2)))
    return result
