"""VL-T5: T5 over two utterances and a token for each region.

The decoder runs once, on six learned queries. One gives the act, four point at the ends of two
spans of the input, and one names a region. So a label is always the person's own words.
"""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from mmec.correction.backbone import MASKED, Backbone
from mmec.correction.inputs import BOX_SIZE, MAX_REGIONS, PHRASES
from mmec.correction.meaning import Act
from mmec.regions.siglip import FEATURE_SIZE
from mmec.runtime.eager import Blueprint

_QUERIES = 6
_KEY_SIZE = 128
_BOTTLENECK = 8  # Any wider, and the projection can learn a few thousand training crops by heart.
_SIGLIP_SCALE = 100.0
_EVIDENCE = 10 * PHRASES + 1


class VLT5(nn.Module):
    """`vocabulary` holds SigLIP vectors of everyday names, against which a match is judged."""

    vocabulary: Tensor

    def __init__(self, folder: Path, vocabulary: Tensor) -> None:
        super().__init__()
        self.t5 = Backbone(folder)
        width = self.t5.width
        self._spread = float(self.t5.embed.weight.std())
        self.register_buffer("vocabulary", vocabulary.float())
        self.marks = nn.Embedding(1 + PHRASES, width, padding_idx=0)
        self.image_id = nn.Parameter(torch.randn(width) * 0.3)
        self.region_ids = nn.Parameter(torch.randn(1 + MAX_REGIONS, width) * 0.05)
        self.feature = nn.Sequential(
            nn.Dropout(0.5),
            nn.Linear(FEATURE_SIZE, _BOTTLENECK, bias=False),
            nn.Linear(_BOTTLENECK, width, bias=False),
        )
        self.box = nn.Linear(BOX_SIZE, width)
        self.evidence = nn.Sequential(nn.Linear(_EVIDENCE, 256), nn.GELU(), nn.Linear(256, width))
        self.queries = nn.Parameter(torch.randn(_QUERIES, width) * 0.5)
        self.act = nn.Linear(width, len(Act))
        self.span_query, self.span_key = nn.Linear(width, _KEY_SIZE), nn.Linear(width, _KEY_SIZE)
        self.region_query = nn.Linear(width, _KEY_SIZE)
        self.region_key = nn.Linear(width, _KEY_SIZE)
        with torch.no_grad():
            self.marks.weight *= 0.2
            # Untrained, the model answers with the pointing prior.
            self.region_query.weight.zero_()
            self.region_query.bias.zero_()

    def trained_part(self) -> dict[str, Tensor]:
        trained = {
            name: value.data for name, value in self.named_parameters() if value.requires_grad
        }
        return trained | {"vocabulary": self.vocabulary}

    def restore(self, trained: dict[str, Tensor]) -> None:
        self.load_state_dict(self.state_dict() | trained)

    def forward(
        self,
        tokens: Tensor,
        marks: Tensor,
        phrases: Tensor,
        features: Tensor,
        boxes: Tensor,
        priors: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """A batch of `Inputs` in; the logits of acts, span ends and regions out."""
        length, log_priors = tokens.shape[1], priors.clamp(min=1e-9).log()
        with torch.autocast(tokens.device.type, enabled=False):
            evidence = torch.cat([self._matches(phrases, features), log_priors[..., None] / 3], -1)
        regions = self.feature(features) + self.box(boxes) + self.evidence(evidence)
        regions = regions + self.image_id + self.region_ids[: priors.shape[1]]
        text = self.t5.embed(tokens) + self._spread * self.marks(marks)
        mask = torch.cat([tokens > 0, priors > 0], 1)
        encoded = self.t5.encode(text, self._spread * regions, mask)
        queries = self._spread * self.queries.expand(tokens.shape[0], -1, -1)
        decoded = layer_norm(self.t5.decode(queries, encoded, mask), (self.t5.width,))
        encoded = layer_norm(encoded, (self.t5.width,))
        spans = _point(self.span_query(decoded[:, 1:5]), self.span_key(encoded[:, :length]))
        keys = self.region_key(encoded[:, length:] + regions)
        residual = _point(self.region_query(decoded[:, 5:]), keys)[:, 0]
        return (
            self.act(decoded[:, 0]).float(),
            spans.masked_fill(tokens[:, None] == 0, MASKED),
            (log_priors + residual).masked_fill(priors == 0, MASKED),
        )

    def _matches(self, phrases: Tensor, features: Tensor) -> Tensor:
        """How well each phrase fits each region: as it is, against other names, and against
        the other regions."""
        fit = _SIGLIP_SCALE * features @ phrases.transpose(1, 2)
        others = _SIGLIP_SCALE * features @ self.vocabulary.T
        typical, best = others.mean(-1, keepdim=True), others.amax(-1, keepdim=True)
        fits = torch.stack([fit, fit - typical, fit - best], -1) / 3
        real, given = ((x.abs().sum(-1) > 0).float() for x in (features, phrases))
        real = real[..., None, None]
        mean = (fits * real).sum(1, keepdim=True) / real.sum(1, keepdim=True).clamp(min=1)
        top = (fits - 100 * (1 - real)).amax(1, keepdim=True)
        matches = torch.cat([fits, fits - mean, fits - top, torch.ones_like(fit)[..., None]], -1)
        return (matches * real * given[:, None, :, None]).flatten(2)


def _point(queries: Tensor, keys: Tensor) -> Tensor:
    logits: Tensor = (queries @ keys.transpose(1, 2)).float() / _KEY_SIZE**0.5
    return logits


def trained_model(folder: Path, weights: str) -> VLT5:
    trained = load_file(weights)
    model = VLT5(folder, trained["vocabulary"])
    model.restore(trained)
    model.t5.merge()
    return model.eval()


def vlt5(folder: Path, weights: str) -> Blueprint:
    tokens, regions = torch.ones(1, 20, dtype=torch.int64), 4
    example = (
        tokens,
        torch.zeros_like(tokens),
        torch.ones(1, PHRASES, FEATURE_SIZE),
        torch.ones(1, regions, FEATURE_SIZE),
        torch.ones(1, regions, BOX_SIZE),
        torch.ones(1, regions),
    )
    shapes = [(1, -1), (1, -1), example[2].shape, (1, -1, FEATURE_SIZE), (1, -1, BOX_SIZE), (1, -1)]
    return Blueprint(trained_model(folder, weights), example, shapes, int8_weights=True)
