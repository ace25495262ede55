"""What SigLIP's vectors say about each region, whatever the sentence round the words."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mmec.correction.backbone import MASKED
from mmec.correction.inputs import PHRASES
from mmec.regions.region import FEATURE_SIZE

EVIDENCE_SIZE = 128
_SIGLIP_SCALE = 100.0
_CUES = 11 * PHRASES + 2


class Weighed(NamedTuple):
    states: Tensor  # (batch, regions, EVIDENCE_SIZE)
    regions: Tensor  # (batch, regions): logits, the priors included
    rival: Tensor  # (batch,): what to add to the log odds that the rival name is the one meant


class Evidence(nn.Module):
    """Small enough to learn from far more scenes than T5 has time for.

    `vocabulary` holds SigLIP vectors of everyday names, against which a match is judged.
    """

    vocabulary: Tensor

    def __init__(self, vocabulary: Tensor) -> None:
        super().__init__()
        self.register_buffer("vocabulary", vocabulary.float())
        self.largeness = nn.Linear(FEATURE_SIZE, 1, bias=False)
        self.hidden = nn.Sequential(nn.Linear(_CUES, EVIDENCE_SIZE), nn.GELU())
        self.out = nn.Linear(EVIDENCE_SIZE, 2, bias=False)
        nn.init.zeros_(self.out.weight)  # Untrained, it answers with the pointing prior.

    def forward(self, phrases: Tensor, features: Tensor, boxes: Tensor, priors: Tensor) -> Weighed:
        log_priors, description = priors.clamp(min=1e-9).log(), phrases[:, -1:]
        unusual = description - _given(description)[..., None] * self.vocabulary.mean(0)
        size = 3 * self.largeness(unusual) * boxes[..., -1:]
        cues = [self._matches(phrases, features), log_priors[..., None] / 3, size]
        states = self.hidden(torch.cat(cues, -1))
        fit, rival = self.out(states).unbind(-1)
        regions = (log_priors + fit).masked_fill(priors == 0, MASKED)
        return Weighed(states, regions, (regions.softmax(-1).detach() * rival).sum(-1))

    def _matches(self, phrases: Tensor, features: Tensor) -> Tensor:
        """How well each phrase fits each region: as it is, against other names, and against
        the other regions. Also how like an everyday name the phrase is.

        All zero for a region that has no feature.
        """
        fit = _SIGLIP_SCALE * features @ phrases.transpose(1, 2)
        others = _SIGLIP_SCALE * features @ self.vocabulary.T
        typical, best = others.mean(-1, keepdim=True), others.amax(-1, keepdim=True)
        fits = torch.stack([fit - 5, fit - typical, fit - best], -1) / 3
        real = _given(features)[..., None, None]
        mean = (fits * real).sum(1, keepdim=True) / real.sum(1, keepdim=True).clamp(min=1)
        top = (fits - 100 * (1 - real)).amax(1, keepdim=True)
        ones = torch.ones_like(fit)[..., None]
        everyday = (phrases @ self.vocabulary.T).topk(4).values[:, None, :, -1:] * 10 - 8
        matches = torch.cat([fits, fits - mean, fits - top, ones, ones * everyday], -1)
        return (matches * real * _given(phrases)[:, None, :, None]).flatten(2)


def _given(vectors: Tensor) -> Tensor:
    return (vectors.abs().sum(-1) > 0).float()
