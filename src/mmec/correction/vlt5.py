"""VL-T5: T5 over two utterances and a token for each region.

The decoder runs once, on six learned queries. One gives the act, four point at the ends of two
spans of the input, and one names a region. So a label is always the person's own words.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import layer_norm, pad

from mmec.correction.backbone import MASKED, Backbone
from mmec.correction.evidence import EVIDENCE_SIZE, Evidence
from mmec.correction.inputs import BOX_SIZE, MAX_REGIONS, PARTS, PHRASES, RIVAL_MARK
from mmec.correction.meaning import MODEL_ACTS
from mmec.regions.region import FEATURE_SIZE
from mmec.runtime.eager import EVERY_LAYER, Blueprint

_VOCABULARY = "evidence.vocabulary"
_QUERIES = 6
_KEY_SIZE = EVIDENCE_SIZE
_BOTTLENECK = 8  # Any wider, and the projection can learn a few thousand training crops by heart.


class VLT5(nn.Module):
    """`evidence` is trained first, on its own; T5 learns what the sentence adds to it."""

    def __init__(self, folder: Path, evidence: Evidence, dropout: float = 0.0) -> None:
        super().__init__()
        self.t5 = Backbone(folder, dropout)
        width = self.t5.width
        self._spread = float(self.t5.embed.weight.std())
        self.parts = nn.Embedding(PARTS, width, padding_idx=0)
        self.marks = nn.Embedding(1 + PHRASES, width, padding_idx=0)
        self.image_id = nn.Parameter(torch.randn(width) * 0.3)
        self.region_ids = nn.Parameter(torch.randn(1 + MAX_REGIONS, width) * 0.05)
        self.feature = nn.Sequential(
            nn.Dropout(0.5),
            nn.Linear(FEATURE_SIZE, _BOTTLENECK, bias=False),
            nn.Linear(_BOTTLENECK, width, bias=False),
        )
        self.box = nn.Linear(BOX_SIZE, width)
        self.evidence = evidence
        self.evidence_token = nn.Linear(EVIDENCE_SIZE, width)
        self.queries = nn.Parameter(torch.randn(_QUERIES, width) * 0.5)
        self.act = nn.Linear(3 * width, len(MODEL_ACTS))
        self.span_query, self.span_key = nn.Linear(width, _KEY_SIZE), nn.Linear(width, _KEY_SIZE)
        self.region_query = nn.Linear(width, _KEY_SIZE)
        self.region_key = nn.Linear(width, _KEY_SIZE)
        with torch.no_grad():
            self.parts.weight *= 0.2
            self.marks.weight *= 0.1
            self.act.weight.zero_()
            # Untrained, T5 leaves the regions in the order that the evidence gives.
            self.region_query.weight.zero_()
            self.region_query.bias.zero_()

    def trained_part(self) -> dict[str, Tensor]:
        trained = {
            name: value.data for name, value in self.named_parameters() if value.requires_grad
        }
        return trained | {_VOCABULARY: self.evidence.vocabulary}

    def restore(self, trained: dict[str, Tensor]) -> None:
        self.load_state_dict(self.state_dict() | trained)

    def forward(
        self,
        tokens: Tensor,
        parts: Tensor,
        marks: Tensor,
        phrases: Tensor,
        features: Tensor,
        boxes: Tensor,
        priors: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """A batch of `Inputs` in; the logits of acts, span ends and regions out."""
        length = tokens.shape[1]
        with torch.no_grad(), torch.autocast(tokens.device.type, enabled=False):
            weighed = self.evidence(phrases, features, boxes, priors)
        evidence = pad(weighed.states[:, 1:], (0, 0, 1, 0))  # "None of them" has no look.
        regions = self.feature(features) + self.box(boxes) + self.evidence_token(evidence) / 4
        regions = regions + self.image_id + self.region_ids[: priors.shape[1]]
        text = self.t5.embed(tokens) + self._spread * (self.parts(parts) + self.marks(marks))
        mask = torch.cat([tokens > 0, priors > 0], 1)
        encoded = self.t5.encode(text, self._spread * regions, mask)
        queries = self._spread * self.queries.expand(tokens.shape[0], -1, -1)
        decoded = layer_norm(self.t5.decode(queries, encoded, mask), (self.t5.width,))
        encoded = layer_norm(encoded, (self.t5.width,))
        spans = _point(self.span_query(decoded[:, 1:5]), self.span_key(encoded[:, :length]))
        spans = spans + (weighed.rival[:, None] * (marks == RIVAL_MARK))[:, None]
        keys = self.region_key(encoded[:, length:]) / 4 + evidence
        residual = _point(self.region_query(decoded[:, 5:]) / 16, keys)[:, 0]
        # Each utterance's mean state lets the act be learned long before the decoder is of use.
        within = torch.stack([parts == 1, parts > 1], 1).to(encoded.dtype)
        means = within @ encoded[:, :length] / within.sum(-1, keepdim=True).clamp(min=1)
        return (
            self.act(torch.cat([decoded[:, 0], means.flatten(1)], 1)).float() / 2,
            spans.masked_fill(tokens[:, None] == 0, MASKED),
            weighed.regions + residual,
        )


def _point(queries: Tensor, keys: Tensor) -> Tensor:
    logits: Tensor = (queries @ keys.transpose(1, 2)).float() / _KEY_SIZE**0.5
    return logits


def learned_part(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """The content of a weights file, without its SigLIP vectors."""
    return {k: v for k, v in tensors.items() if k not in ("phrasebook", _VOCABULARY)}


def trained_model(folder: Path, weights: str) -> VLT5:
    tensors = load_file(weights)
    model = VLT5(folder, Evidence(tensors[_VOCABULARY]))
    model.restore(learned_part(tensors))
    model.t5.merge()
    return model.eval()


def vlt5(folder: Path, weights: str) -> Blueprint:
    tokens, regions = torch.ones(1, 20, dtype=torch.int64), 4
    example = (
        tokens,
        torch.ones_like(tokens),
        torch.zeros_like(tokens),
        torch.ones(1, PHRASES, FEATURE_SIZE),
        torch.ones(1, regions, FEATURE_SIZE),
        torch.ones(1, regions, BOX_SIZE),
        torch.ones(1, regions),
    )
    shapes = [(1, -1)] * 3 + [example[3].shape, (1, -1, FEATURE_SIZE), (1, -1, BOX_SIZE), (1, -1)]
    return Blueprint(trained_model(folder, weights), example, shapes, int8_weights=EVERY_LAYER)
