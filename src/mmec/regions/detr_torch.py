"""DETR as a torch module that gives each query its class probabilities and its box.

The checkpoint's backbone is timm's ResNet-50, and timm needs torchvision. The weights fit
transformers' own ResNet once they are renamed.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

from mmec.runtime.eager import Blueprint
from mmec.runtime.samples import dead_leaves

_RENAMES = [
    (r"conv_encoder\.", ""),
    (r"model\.conv1\.", "model.embedder.embedder.convolution."),
    (r"model\.bn1\.", "model.embedder.embedder.normalization."),
    (r"\.layer(\d)\.", lambda match: f".encoder.stages.{int(match[1]) - 1}.layers."),
    (r"\.conv(\d)\.", lambda match: f".layer.{int(match[1]) - 1}.convolution."),
    (r"\.bn(\d)\.", lambda match: f".layer.{int(match[1]) - 1}.normalization."),
    (r"downsample\.0", "shortcut.convolution"),
    (r"downsample\.1", "shortcut.normalization"),
    (r"out_proj", "o_proj"),
    (r"(\d)\.fc", r"\1.mlp.fc"),
]


def pretrained(folder: Path) -> DetrForObjectDetection:
    config = json.loads((folder / "config.json").read_text())
    config.pop("backbone", None)
    config["backbone_config"] = ResNetConfig.from_dict({"out_features": ["stage4"]})
    model = DetrForObjectDetection(DetrConfig(**config))
    weights = {}
    for name, tensor in load_file(folder / "model.safetensors").items():
        for old, new in _RENAMES:
            name = re.sub(old, new, name)  # type: ignore[call-overload]
        if not name.endswith("num_batches_tracked"):
            weights[name] = tensor
    model.load_state_dict(weights)
    model.eval()
    return model


class _Detr(torch.nn.Module):
    """`DetrModel.forward` without its padding masks, which cost time and mask nothing here."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.detr = pretrained(folder)
        self.mean = torch.nn.Buffer(255 * torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1))
        self.deviation = torch.nn.Buffer(255 * torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1))

    def forward(self, bgr: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        model = self.detr.model
        pixels = (bgr.float().flip(-1).permute(0, 3, 1, 2) - self.mean) / self.deviation
        features = model.input_projection(model.backbone.model(pixels).feature_maps[-1])
        everywhere = torch.ones_like(features[:, 0])
        places = model.position_embedding(features.shape, bgr.device, features.dtype, everywhere)
        places = places.flatten(2).transpose(1, 2)
        memory = features.flatten(2).transpose(1, 2)
        for layer in model.encoder.layers:
            memory = layer(memory, None, spatial_position_embeddings=places)
        queries = model.query_position_embeddings.weight[None]
        states = torch.zeros_like(queries)
        for layer in model.decoder.layers:
            states = layer(states, None, places, queries, memory)
        states = model.decoder.layernorm(states)
        scores = self.detr.class_labels_classifier(states).softmax(-1)
        center, size = self.detr.bbox_predictor(states).sigmoid().split(2, dim=-1)
        return scores, torch.cat([center - size / 2, center + size / 2], dim=-1)


def detr(folder: Path) -> Blueprint:
    example = torch.zeros(1, 288, 416, 3, dtype=torch.uint8)
    return Blueprint(_Detr(folder), (example,), [(1, -1, -1, 3)], int8_weights="coder.layers.*mlp")


def detr_int8(folder: Path) -> Blueprint:
    samples = [dead_leaves(seed) for seed in range(8)]
    # In int8 the first layer and the residual sums would nearly double the error of the scores.
    inner = "stages.*(convolution|normalization)"
    return replace(detr(folder), int8_weights="", int8_convolutions=inner, samples=samples)
