"""Whisper as two torch modules: one that listens to any length of sound, and one that spells."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from mmec.runtime.eager import EVERY_LAYER, Blueprint

_WINDOW, _HOP = 400, 160


def _split(attention: Any, states: Tensor) -> Tensor:
    return states.reshape(1, -1, attention.num_heads, attention.head_dim).transpose(1, 2)


def _keys_values(attention: Any, states: Tensor) -> list[Tensor]:
    return [_split(attention, part(states)) for part in (attention.k_proj, attention.v_proj)]


def _attend(attention: Any, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    queries = _split(attention, attention.q_proj(states))
    mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
    result: Tensor = attention.out_proj(mixed.transpose(1, 2).reshape(1, -1, attention.embed_dim))
    return result


class _Listener(torch.nn.Module):
    """From samples to the keys and values that each decoder layer attends to.

    State `sources[i]` stands at position `places[i]`, and draws attention with `bias[i]` added.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = WhisperForConditionalGeneration.from_pretrained(folder, dtype="float32").model
        filters = WhisperFeatureExtractor.from_pretrained(folder).mel_filters
        self.filters = torch.nn.Buffer(torch.tensor(filters.T, dtype=torch.float32))
        waves = torch.fft.rfft(torch.diag(torch.hann_window(_WINDOW))).T
        self.waves = torch.nn.Buffer(torch.cat([waves.real, waves.imag])[:, None].contiguous())

    def mel(self, samples: Tensor) -> Tensor:
        padded = functional.pad(samples[None], (_WINDOW // 2, _WINDOW // 2 - 1), "reflect")
        real, imaginary = functional.conv1d(padded, self.waves, stride=_HOP).chunk(2, dim=1)
        mel = (self.filters @ (real**2 + imaginary**2)).clamp(min=1e-10).log10()
        return (torch.maximum(mel, mel.max() - 8) + 4) / 4

    def forward(
        self, samples: Tensor, sources: Tensor, places: Tensor, bias: Tensor
    ) -> tuple[Tensor, ...]:
        encoder = self.model.encoder
        states = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(self.mel(samples)))))
        states = states.transpose(1, 2)[:, sources] + encoder.embed_positions.weight[places]
        for layer in encoder.layers:
            states = layer(states, bias.reshape(1, 1, 1, -1))
        states = encoder.layer_norm(states)
        layers = self.model.decoder.layers
        return tuple(part for each in layers for part in _keys_values(each.encoder_attn, states))


class _Speller(torch.nn.Module):
    """The next token's logits, and `past` with the keys and values of `tokens` added.

    `past` starts as one slot that nothing attends to.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.decoder = WhisperForConditionalGeneration.from_pretrained(
            folder, dtype="float32"
        ).model.decoder

    def forward(
        self, tokens: Tensor, past: Tensor, bias: Tensor, *heard: Tensor
    ) -> tuple[Tensor, Tensor]:
        decoder = self.decoder
        slots = torch.arange(past.shape[2] + tokens.shape[0], device=tokens.device) - 1
        places = slots[past.shape[2] :]
        mask = -1e4 * ((slots > places[:, None]) | (slots < 0)).float()
        states = (decoder.embed_tokens(tokens) + decoder.embed_positions.weight[places])[None]
        present: list[Tensor] = []
        for index, layer in enumerate(decoder.layers):
            own = slice(2 * index, 2 * index + 2)
            normed = layer.self_attn_layer_norm(states)
            pair = torch.cat([past[own], torch.cat(_keys_values(layer.self_attn, normed))], dim=2)
            present.append(pair)
            states = states + _attend(layer.self_attn, normed, pair[:1], pair[1:], mask)
            normed, (keys, values) = layer.encoder_attn_layer_norm(states), heard[own]
            states = states + _attend(layer.encoder_attn, normed, keys, values, bias[None])
            states = states + layer.fc2(functional.gelu(layer.fc1(layer.final_layer_norm(states))))
        last = decoder.layer_norm(states[:, -1])
        return functional.linear(last, decoder.embed_tokens.weight), torch.cat(present)


def whisper_listener(folder: Path) -> Blueprint:
    example = torch.zeros(1, 32_000), torch.arange(90), torch.arange(90), torch.zeros(90)
    return Blueprint(_Listener(folder), example, [(1, -1), (-1,), (-1,), (-1,)])


def whisper_speller(folder: Path) -> Blueprint:
    module = _Speller(folder)
    parts, heads = 2 * len(module.decoder.layers), module.decoder.layers[0].self_attn.num_heads
    heard = [torch.zeros(1, heads, 100, 64) for _ in range(parts)]
    example = torch.arange(3), torch.zeros(parts, heads, 2, 64), torch.zeros(100), *heard
    shapes = [(-1,), (parts, heads, -1, 64), (-1,), *[(1, heads, -1, 64)] * parts]
    return Blueprint(module, example, shapes, int8_weights=EVERY_LAYER)
