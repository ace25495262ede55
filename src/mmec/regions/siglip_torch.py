"""SigLIP's two towers as torch modules."""

from pathlib import Path

import torch
from torch.nn.functional import normalize
from transformers import SiglipTextModel, SiglipVisionModel

from mmec.regions.siglip import CROP_PX, TEXT_TOKENS
from mmec.runtime.eager import EVERY_LAYER, Blueprint
from mmec.runtime.samples import squares


class _ImageTower(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.tower = SiglipVisionModel.from_pretrained(folder, dtype="float32")

    def forward(self, bgr: torch.Tensor) -> tuple[torch.Tensor]:
        pixels = bgr.float().flip(-1).permute(0, 3, 1, 2) / 127.5 - 1
        return (normalize(self.tower(pixel_values=pixels).pooler_output, dim=-1),)


class _TextTower(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.tower = SiglipTextModel.from_pretrained(folder, dtype="float32")

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor]:
        return (normalize(self.tower(input_ids=tokens).pooler_output, dim=-1),)


def siglip_image(folder: Path) -> Blueprint:
    example = torch.zeros(1, CROP_PX, CROP_PX, 3, dtype=torch.uint8)
    module = _ImageTower(folder)
    parts = module.tower.encoder, module.tower.head.mlp
    return Blueprint(module, (example,), samples=squares(CROP_PX, 6), int8_parts=parts)


def siglip_text(folder: Path) -> Blueprint:
    example = torch.ones(1, TEXT_TOKENS, dtype=torch.int64)
    return Blueprint(_TextTower(folder), (example,), int8_weights=EVERY_LAYER)
