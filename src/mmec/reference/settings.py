"""The models that ground expressions, and where learned objects are kept."""

from dataclasses import dataclass

from mmec.runtime.pretrained import DINO, MINILM, SIGLIP
from mmec.settings import Settings, setting


@dataclass(frozen=True)
class ReferenceSettings(Settings):
    store: str = setting(
        "",
        "The file of learned objects, or `temporary`. Empty: `MMEC_STORE`, else `temporary` for "
        "the demo and recordings, else `objects.sqlite` in the user's data folder.",
    )
    look_model: str = setting(
        DINO,
        "DINOv2, which knows learned objects again: a hub name or a folder.",
    )
    word_model: str = setting(MINILM, "The word embeddings: a hub name or a folder.")
    feature_model: str = setting(SIGLIP, "The same SigLIP as in the `regions` node.")
    parser_model: str = setting("", "A folder with a spaCy pipeline. Empty: download one.")
    machine_weights: str = setting("", "The state machine's weights. Empty: the shipped ones.")
