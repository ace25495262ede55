"""The recipe's numbers. `docs/model-card.md` says which made the shipped weights."""

from dataclasses import dataclass

from mmec.settings import Settings, setting


@dataclass(frozen=True)
class TrainingSettings(Settings):
    steps: int = setting(2000, "Optimiser steps.", within=(1, 10_000_000))
    text_steps: int = setting(400, "Steps before regions join in.", within=(0, 10_000_000))
    evidence_steps: int = setting(
        500, "Steps of 128 scenes for the evidence network.", within=(0, 10_000_000)
    )
    batch: int = setting(384, "Examples in each step.", within=(1, 65_536))
    learning_rate: float = setting(1e-3, "AdamW's highest rate.", within=(1e-6, 0.1))
    dropout: float = setting(0.1, "T5's dropout.", within=(0.0, 0.5))
    seed: int = setting(0, "Seeds the weights, the examples and dropout.", within=(0, 2**31 - 1))
