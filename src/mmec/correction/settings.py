"""Which correction model runs, and how sure it must be."""

from dataclasses import dataclass

from mmec.runtime.pretrained import MINILM, SIGLIP, T5
from mmec.settings import Settings, setting


@dataclass(frozen=True)
class CorrectionSettings(Settings):
    backbone: str = setting(T5, "The T5 that `weights` was trained on: a hub name or a folder.")
    weights: str = setting("", "A file that `mmec train` wrote; empty for the shipped one.")
    feature_model: str = setting(
        SIGLIP,
        "The SigLIP that describes the regions: a hub name or a folder.",
    )
    yes_probability: float = setting(
        0.9, "An answer counts as a yes only if it is at least this likely.", within=(0.5, 1.0)
    )
    sentence_model: str = setting(
        MINILM, "The MiniLM of the remark classifier: its hub name, or a folder with a copy."
    )
