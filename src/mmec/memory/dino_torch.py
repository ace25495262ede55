"""DINOv2 as a torch module: a crop in, its class token and its patch tokens out."""

from pathlib import Path
from typing import Any

import torch
from transformers import Dinov2Model

from mmec.runtime.eager import Blueprint
from mmec.runtime.samples import squares


class _Dino(torch.nn.Module):
    def __init__(self, folder: Path, side_px: int) -> None:
        super().__init__()
        self.model = Dinov2Model.from_pretrained(folder, dtype="float32")
        embeddings: Any = self.model.embeddings
        # The positions are fitted to the size once, and not in every run.
        tokens = torch.zeros(1, 1 + (side_px // embeddings.patch_size) ** 2, 1)
        tokens = tokens.expand(-1, -1, self.model.config.hidden_size)
        positions = embeddings.interpolate_pos_encoding(tokens, side_px, side_px)
        embeddings.position_embeddings = torch.nn.Parameter(positions.detach())
        embeddings.interpolate_pos_encoding = lambda *_: embeddings.position_embeddings
        self.mean = torch.nn.Buffer(torch.tensor([0.485, 0.456, 0.406]) * 255)
        self.std = torch.nn.Buffer(torch.tensor([0.229, 0.224, 0.225]) * 255)

    def forward(self, bgr: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        pixels = ((bgr.float().flip(-1) - self.mean) / self.std).permute(0, 3, 1, 2)
        tokens = self.model(pixels).last_hidden_state[0]
        return tokens[0], tokens[1:]


def dino(folder: Path, side_px: int) -> Blueprint:
    example = torch.zeros(1, side_px, side_px, 3, dtype=torch.uint8)
    module = _Dino(folder, side_px)
    return Blueprint(module, (example,), samples=squares(side_px, 6), int8_parts=[module])
