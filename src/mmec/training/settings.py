"""The recipe's numbers. The defaults made the shipped weights."""

from dataclasses import dataclass

from mmec.settings import Settings, setting


@dataclass(frozen=True)
class TrainingSettings(Settings):
    steps: int = setting(4000, "Optimiser steps.", within=(1, 10_000_000))
    batch: int = setting(384, "Examples in each step.", within=(1, 65_536))
    learning_rate: float = setting(1e-3, "AdamW's highest rate.", within=(1e-6, 0.1))
    seed: int = setting(0, "Seeds the weights, the examples and dropout.", within=(0, 2**31 - 1))
