"""SAM 2.1's image encoder as a torch module, at any multiple of 32 px.

It gives what `transformers` gives, with less work: the padding of windows is never projected,
and the neck's layers are folded together.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import Sam2Model

from mmec.runtime.eager import Blueprint
from mmec.runtime.samples import squares

_MEAN = torch.tensor([0.485, 0.456, 0.406]) * 255
_STD = torch.tensor([0.229, 0.224, 0.225]) * 255


class _Block(nn.Module):
    """One block of Hiera, on a square of tokens: shape (side, side, width)."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        self.block: Any = block
        self.padding = nn.Buffer(block.attn.qkv.bias.detach().clone())

    def forward(self, tokens: Tensor) -> Tensor:
        block = self.block
        normed = block.layer_norm1(tokens)
        if block.query_stride:
            tokens = _pooled(block.proj(normed))
        tokens = tokens + block.attn.proj(self._attend(block.attn.qkv(normed)))
        result: Tensor = tokens + block.mlp(block.layer_norm2(tokens))
        return result

    def _attend(self, qkv: Tensor) -> Tensor:
        side, heads, pools = (
            len(qkv),
            self.block.attn.num_attention_heads,
            self.block.query_stride,
        )
        window = self.block.window_size or side
        count = -(-side // window)
        if missing := count * window - side:
            qkv = torch.cat([qkv, self.padding.expand(side, missing, -1)], 1)
            qkv = torch.cat([qkv, self.padding.expand(missing, side + missing, -1)])
        windows = qkv.view(count, window, count, window, 3, heads, -1).permute(4, 0, 2, 5, 1, 3, 6)
        queries, keys, values = windows.reshape(3, count**2, heads, window**2, -1)
        if pools:
            queries = _pooled(queries.view(count**2 * heads * window, window, -1))
            side, window = side // 2, window // 2
            queries = queries.view(count**2, heads, window**2, -1)
        mixed = scaled_dot_product_attention(queries, keys, values)
        mixed = mixed.view(count, count, heads, window, window, -1).permute(0, 3, 1, 4, 2, 5)
        return mixed.reshape(count * window, count * window, -1)[:side, :side]


class _Encoder(nn.Module):
    """Its three maps have 16, 4 and 1 vectors for each cell of 16 px: (cells, cells, n, width)."""

    def __init__(self, model: Any, side_px: int) -> None:
        super().__init__()
        trunk, masks = model.vision_encoder.backbone, model.mask_decoder
        self.mean, self.std = nn.Buffer(_MEAN), nn.Buffer(_STD)
        self.patches = trunk.patch_embed
        self.places = nn.Buffer(trunk._get_pos_embed((side_px // 4,) * 2)[0].detach())
        self.blocks, self._stage_ends = nn.ModuleList(map(_Block, trunk.blocks)), trunk.stage_ends
        top, coarse, middle, fine = model.vision_encoder.neck.convs
        self.neck = nn.ModuleList(
            [
                _folded(fine, masks.conv_s0),
                _folded(middle, masks.conv_s1),
                _folded(coarse),
                _folded(top),
            ]
        )
        self.no_memory = nn.Buffer(model.no_memory_embedding.detach().flatten())

    def forward(self, bgr: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pixels = ((bgr.float().flip(-1) - self.mean) / self.std).permute(0, 3, 1, 2)
        tokens = self.patches(pixels)[0] + self.places
        stages: list[Tensor] = []
        for index, block in enumerate(self.blocks):
            tokens = block(tokens)
            if index in self._stage_ends:
                stages.append(self.neck[len(stages)](tokens))
        fine, middle, coarse, top = stages
        half, cells = len(top), len(coarse)
        coarse = coarse.view(half, 2, half, 2, -1) + (top + self.no_memory)[:, None, :, None]
        return (
            _quartered(_quartered(fine)).view(cells, cells, 16, -1),
            _quartered(middle).view(cells, cells, 4, -1),
            coarse.view(cells, cells, 1, -1),
        )


def _quartered(tokens: Tensor) -> Tensor:
    """Each two by two vectors become one, four times as long."""
    rows, columns = tokens.shape[0] // 2, tokens.shape[1] // 2
    return tokens.view(rows, 2, columns, -1).transpose(1, 2).reshape(rows, columns, -1)


def _pooled(tokens: Tensor) -> Tensor:
    """The greatest of each two by two vectors."""
    return nn.functional.max_pool2d(tokens[None].permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)[0]


@torch.no_grad()
def _folded(first: Any, second: Any = None) -> nn.Linear:
    """One or two 1x1 convolutions as one linear layer."""
    weight, bias = first.weight.flatten(1), first.bias
    if second:
        weight, bias = (
            second.weight.flatten(1) @ weight,
            second.weight.flatten(1) @ bias + second.bias,
        )
    linear = nn.Linear(*weight.shape[::-1])
    linear.load_state_dict({"weight": weight, "bias": bias})
    return linear


def sam_encoder(folder: Path, side_px: int) -> Blueprint:
    encoder = _Encoder(Sam2Model.from_pretrained(folder, dtype="float32"), side_px)
    example = torch.zeros(1, side_px, side_px, 3, dtype=torch.uint8)
    return Blueprint(encoder, (example,), samples=squares(side_px, 3), int8_parts=[encoder.blocks])
