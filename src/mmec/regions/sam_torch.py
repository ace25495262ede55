"""SAM 2.1's image encoder and mask decoder as torch modules, at any multiple of 32 px."""

from pathlib import Path

import torch
from transformers import Sam2Model

from mmec.runtime.eager import Blueprint

_MEAN = torch.tensor([0.485, 0.456, 0.406]) * 255
_STD = torch.tensor([0.229, 0.224, 0.225]) * 255


def _model(folder: Path, side_px: int) -> Sam2Model:
    model: Sam2Model = Sam2Model.from_pretrained(folder)
    model.backbone_feature_sizes = [[side_px // stride] * 2 for stride in (4, 8, 16)]
    model.prompt_encoder.image_embedding_size = (side_px // 16, side_px // 16)
    model.prompt_encoder.input_image_size = side_px
    return model


class _Encoder(torch.nn.Module):
    def __init__(self, model: Sam2Model) -> None:
        super().__init__()
        self.model = model
        self.mean, self.std = torch.nn.Buffer(_MEAN), torch.nn.Buffer(_STD)

    def forward(self, bgr: torch.Tensor) -> tuple[torch.Tensor, ...]:
        pixels = ((bgr.float().flip(-1) - self.mean) / self.std).permute(0, 3, 1, 2)
        return tuple(self.model.get_image_embeddings(pixels))


class _Decoder(torch.nn.Module):
    def __init__(self, model: Sam2Model) -> None:
        super().__init__()
        self.prompts, self.masks = model.prompt_encoder, model.mask_decoder
        self.positions = torch.nn.Buffer(model.get_image_wide_positional_embeddings())

    def forward(
        self,
        fine: torch.Tensor,
        middle: torch.Tensor,
        coarse: torch.Tensor,
        points: torch.Tensor,
        labels: torch.Tensor,
    ) -> tuple[torch.Tensor, ...]:
        sparse, dense = self.prompts(points[None], labels[None], None, None)
        logits, quality, _, _ = self.masks(
            coarse, self.positions, sparse, dense, True, [fine, middle]
        )
        return logits[0], quality[0]


def sam_encoder(folder: Path, side_px: int) -> Blueprint:
    example = torch.zeros(1, side_px, side_px, 3, dtype=torch.uint8)
    return Blueprint(_Encoder(_model(folder, side_px)), (example,))


def sam_decoder(folder: Path, side_px: int) -> Blueprint:
    maps = [
        torch.zeros(1, depth, side_px // stride, side_px // stride)
        for depth, stride in [(32, 4), (64, 8), (256, 16)]
    ]
    example = (*maps, torch.zeros(4, 3, 2), torch.ones(4, 3, dtype=torch.int64))
    shapes = [*(feature.shape for feature in maps), (-1, -1, 2), (-1, -1)]
    return Blueprint(_Decoder(_model(folder, side_px)), example, shapes)
