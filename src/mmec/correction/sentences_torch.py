"""A sentence encoder as a torch module."""

from pathlib import Path

import torch
from torch.nn.functional import normalize
from transformers import AutoModel

from mmec.runtime.eager import EVERY_LAYER, Blueprint


class _Encoder(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(folder, dtype="float32")

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor]:
        states = self.model(input_ids=tokens, attention_mask=mask).last_hidden_state
        return (normalize((states * mask[..., None]).sum(dim=1), dim=-1),)


def word_encoder(folder: Path) -> Blueprint:
    example = torch.ones(2, 4, dtype=torch.int64), torch.tensor([[1, 1, 1, 1], [1, 1, 1, 0]])
    return Blueprint(_Encoder(folder), example, [(-1, -1), (-1, -1)], int8_weights=EVERY_LAYER)
