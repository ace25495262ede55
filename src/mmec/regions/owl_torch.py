"""OWL-ViT as a torch module that gives each patch a box, and a logit for each of a list of names.

The names are embedded once, here, so the text tower is not part of the network.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, normalize
from transformers import AutoTokenizer, OwlViTForObjectDetection

from mmec.regions.owl import SIDE_PX, names
from mmec.runtime.eager import Blueprint
from mmec.runtime.samples import squares

_MEAN, _DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


class _Owl(nn.Module):
    @torch.no_grad()
    def __init__(self, folder: Path) -> None:
        super().__init__()
        model = OwlViTForObjectDetection.from_pretrained(folder, dtype="float32").eval()
        self.tower, self.norm = model.owlvit.vision_model, model.layer_norm
        self.classes, self.boxes = model.class_head, model.box_head
        self.mean = nn.Buffer(255 * torch.tensor(_MEAN).view(3, 1, 1))
        self.deviation = nn.Buffer(255 * torch.tensor(_DEVIATION).view(3, 1, 1))
        embeddings = self.tower.embeddings
        places = embeddings.position_embedding.weight[None]
        self.first = nn.Buffer(embeddings.class_embedding + places[:, :1])
        self.places, self.box_bias = nn.Buffer(places[:, 1:].clone()), nn.Buffer(model.box_bias)
        prompts = [f"a photo of a {name}" for name in names()]
        words = AutoTokenizer.from_pretrained(folder)(prompts, padding=True, return_tensors="pt")
        queries = model.owlvit.text_projection(model.owlvit.text_model(**words).pooler_output)
        self.queries = nn.Buffer(normalize(queries, dim=-1).T.contiguous())

    def forward(self, bgr: Tensor) -> tuple[Tensor, Tensor]:
        tower, classes = self.tower, self.classes
        pixels = (bgr.float().flip(-1).permute(0, 3, 1, 2) - self.mean) / self.deviation
        patches = tower.embeddings.patch_embedding(pixels).flatten(2).transpose(1, 2)
        states = tower.pre_layernorm(torch.cat([self.first, patches + self.places], 1))
        states = tower.post_layernorm(tower.encoder(inputs_embeds=states)[0])
        states = self.norm(states[:, 1:] * states[:, :1])
        fits = normalize(classes.dense0(states), dim=-1) @ self.queries
        logits = (fits + classes.logit_shift(states)) * (elu(classes.logit_scale(states)) + 1)
        center, size = (self.boxes(states) + self.box_bias).sigmoid().split(2, dim=-1)
        return logits, torch.cat([center - size / 2, center + size / 2], dim=-1)


def owl(folder: Path) -> Blueprint:
    module, example = _Owl(folder), torch.zeros(1, SIDE_PX, SIDE_PX, 3, dtype=torch.uint8)
    parts = (module.tower.encoder,)
    return Blueprint(module, (example,), samples=squares(SIDE_PX, 4), int8_parts=parts)
