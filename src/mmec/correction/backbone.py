"""`transformers`' T5, run on embeddings, with VL-T5's position bias and low-rank adapters."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import T5Model
from transformers.activations import NewGELUActivation

MASKED = -1e4
_RANK = 16
# The decoder only reads answers off the encoder, for which its first blocks are enough.
_DECODER_BLOCKS = 2


class _Adapted(nn.Module):
    """LoRA, in units of the weight's own spread, which differs widely between T5's layers."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(_RANK, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, _RANK))
        self._scale = 24 * float(base.weight.std())

    @property
    def weight(self) -> Tensor:
        """T5's own layers ask for it."""
        return self.base.weight

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2)
        result = torch.addmm(self.base(rows), rows @ self.down.T, self.up.T, alpha=self._scale)
        return result.view(*states.shape[:-1], -1)

    def merged(self) -> nn.Linear:
        self.base.weight.data += self._scale * (self.up @ self.down).data
        return self.base


class Backbone(nn.Module):
    """Only the adapters train. Masks are true for real tokens and false for padding."""

    distance_bias: Tensor

    def __init__(self, folder: Path, dropout: float = 0.0) -> None:
        super().__init__()
        t5: Any = T5Model.from_pretrained(folder, dtype=torch.float32, dropout_rate=dropout)
        t5.requires_grad_(False)
        self.width: int = t5.config.d_model
        self.embed = t5.shared
        self.encoder, self.encoder_norm = t5.encoder.block, t5.encoder.final_layer_norm
        self.decoder = t5.decoder.block[:_DECODER_BLOCKS]
        self.decoder_norm = t5.decoder.final_layer_norm
        for name, layer in list(self.named_modules()):
            if isinstance(layer, nn.Linear):
                self.set_submodule(name, _Adapted(layer))
            elif isinstance(layer, NewGELUActivation):  # The same function, in one step.
                self.set_submodule(name, nn.GELU("tanh"))
        # A table by distance: T5 finds its buckets with logarithms, which bfloat16 would shift.
        self._reach: int = t5.config.relative_attention_max_distance
        bias = self.encoder[0].layer[0].SelfAttention.compute_bias(*[2 * self._reach + 1] * 2)
        self.register_buffer("distance_bias", bias[0, :, self._reach].T.clone(), persistent=False)

    def merge(self) -> None:
        """Fold the adapters into the weights, so that they cost nothing to run."""
        for name, layer in list(self.named_modules()):
            if isinstance(layer, _Adapted):
                self.set_submodule(name, layer.merged())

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
