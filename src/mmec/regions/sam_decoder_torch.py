"""SAM 2.1's mask decoder as a torch module.

It gives what `transformers` gives, with half the arithmetic. A prompt has eight tokens and the
picture a thousand, so attention's projections are all applied on the tokens' side.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, layer_norm
from transformers import Sam2Model

from mmec.runtime.eager import Blueprint

_QUALITY, _MASKS = 1, (3, 4, 5)  # Among the output tokens.


class _Decoder(nn.Module):
    def __init__(self, model: Any, side_px: int) -> None:
        super().__init__()
        self._cells = side_px // 16
        model.prompt_encoder.image_embedding_size = (self._cells,) * 2
        model.prompt_encoder.input_image_size = side_px
        self.prompts, self.masks = model.prompt_encoder, model.mask_decoder
        places = model.get_image_wide_positional_embeddings()
        self.places = nn.Buffer(places.detach().flatten(2).transpose(-1, -2).contiguous())
        outputs = self.masks.obj_score_token, self.masks.iou_token, self.masks.mask_tokens
        self.outputs = nn.Buffer(torch.cat([each.weight.detach() for each in outputs]))
        self.first, self.second = map(_linear, (self.masks.upscale_conv1, self.masks.upscale_conv2))

    def forward(
        self, fine: Tensor, middle: Tensor, coarse: Tensor, points: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor]:
        masks, cells = self.masks, self._cells
        sparse = self.prompts(points[None], labels[None], None, None)[0][0]
        prompts = torch.cat([self.outputs.expand(sparse.shape[0], -1, -1), sparse], 1)
        picture = coarse.view(1, cells**2, -1) + self.prompts.no_mask_embed.weight
        tokens, picture = self._exchange(prompts, picture)
        norm = masks.upscale_layer_norm
        picture = (self.first(picture) + middle.view(cells**2, -1)).view(-1, middle.shape[-1])
        picture = gelu(layer_norm(picture, norm.normalized_shape, norm.weight, norm.bias, norm.eps))
        picture = self.second(picture).view(-1, 16 * cells**2, fine.shape[-1])
        picture = gelu(picture + fine.flatten(0, 2))
        filters = [masks.output_hypernetworks_mlps[i - 2](tokens[:, i]) for i in _MASKS]
        logits = (torch.stack(filters, 1) @ picture.transpose(-1, -2)).view(
            -1, cells, cells, 2, 2, 2, 2
        )
        logits = logits.permute(0, 1, 3, 5, 2, 4, 6).reshape(-1, len(_MASKS), 4 * cells, 4 * cells)
        return logits, masks.iou_prediction_head(tokens[:, _QUALITY])[:, 1:]

    def _exchange(self, prompts: Tensor, picture: Tensor) -> tuple[Tensor, Tensor]:
        """The two-way transformer. Until it has read the tokens, one picture serves all prompts."""
        transformer, tokens = self.masks.transformer, prompts
        for index, layer in enumerate(transformer.layers):
            asking, placed = (tokens + prompts if index else tokens)[None], picture + self.places
            mixed = layer.self_attn(asking, asking, tokens[None])[0][0]
            tokens = layer.layer_norm1(tokens + mixed if index else mixed)
            read = _read(layer.cross_attn_token_to_image, tokens + prompts, placed, picture)
            tokens = layer.layer_norm2(tokens + read)
            tokens = layer.layer_norm3(tokens + layer.mlp(tokens))
            written = _written(layer.cross_attn_image_to_token, placed, tokens + prompts, tokens)
            picture = layer.layer_norm4(picture + written)
        attention = transformer.final_attn_token_to_image
        read = _read(attention, tokens + prompts, picture + self.places, picture)
        return transformer.layer_norm_final_attn(tokens + read), picture


def _read(attention: Any, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Tokens attend to the picture. The keys' bias would shift all scores alike."""
    heads = attention.num_attention_heads
    asked = _split(attention.q_proj(queries), heads) * attention.scaling
    asked = asked @ attention.k_proj.weight.unflatten(0, (heads, -1))
    found = ((asked.flatten(1, 2) @ keys.transpose(-1, -2)).softmax(-1) @ values).view_as(asked)
    found = found @ attention.v_proj.weight.unflatten(0, (heads, -1)).transpose(-1, -2)
    read: Tensor = attention.o_proj(found.transpose(1, 2).flatten(2) + attention.v_proj.bias)
    return read


def _written(attention: Any, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """The picture attends to tokens."""
    heads, project = attention.num_attention_heads, attention.q_proj
    offered = _split(attention.k_proj(keys), heads) * attention.scaling
    scores = (offered @ project.weight.unflatten(0, (heads, -1))).flatten(1, 2) @ queries.transpose(
        -1, -2
    )
    scores = scores + (offered @ project.bias.view(heads, -1, 1)).flatten(1, 2)
    weights = scores.unflatten(1, (heads, -1)).softmax(2).flatten(1, 2)
    given = _split(attention.v_proj(values), heads) @ attention.o_proj.weight.T.unflatten(
        0, (heads, -1)
    )
    written: Tensor = weights.transpose(-1, -2) @ (given + attention.o_proj.bias / heads).flatten(
        1, 2
    )
    return written


def _split(tokens: Tensor, heads: int) -> Tensor:
    return torch.unflatten(tokens, -1, (heads, -1)).transpose(1, 2)


def _linear(doubling: Any) -> nn.Linear:
    """A transposed 2x2 convolution as a layer that gives the four new vectors of each old one."""
    weight = doubling.weight.permute(2, 3, 1, 0).flatten(0, 2)
    linear = nn.Linear(*weight.shape[::-1])
    linear.load_state_dict({"weight": weight, "bias": doubling.bias.repeat(4)})
    return linear


def sam_decoder(folder: Path, side_px: int) -> Blueprint:
    cells = side_px // 16
    maps = [torch.zeros(cells, cells, *shape) for shape in [(16, 32), (4, 64), (1, 256)]]
    example = (*maps, torch.zeros(4, 3, 2), torch.ones(4, 3, dtype=torch.int64))
    shapes = [*(feature.shape for feature in maps), (-1, -1, 2), (-1, -1)]
    return Blueprint(
        _Decoder(Sam2Model.from_pretrained(folder, dtype="float32"), side_px), example, shapes
    )
