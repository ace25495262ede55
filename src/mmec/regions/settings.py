"""How regions are proposed."""

from dataclasses import dataclass

from mmec.runtime.pretrained import OWL, SAM, SIGLIP
from mmec.settings import Settings, setting


@dataclass(frozen=True)
class RegionSettings(Settings):
    sam_model: str = setting(SAM, "SAM 2.1: a hub name or a folder.")
    feature_model: str = setting(SIGLIP, "SigLIP: a hub name or a folder.")
    sam_px: int = setting(512, "The side of SAM's input: a multiple of 32.", within=(256, 1024))
    owl_model: str = setting(OWL, "OWL-ViT B/32: a hub name or a folder.")
    prompts: int = setting(12, "Boxes near the ray that SAM outlines.", within=(1, 256), live=True)
    ranker_weights: str = setting(
        "", "A `ranker.json` from `mmec train --model ranker`. Empty: the shipped one."
    )
    detector: str = setting(
        "none",
        "A further detector, whose boxes join those of OWL-ViT.",
        choices=("none", "detr", "ultralytics", "detectron2"),
    )
    detector_weights: str = setting("", "The detector's weights. Empty: the pretrained DETR.")
    detector_config: str = setting("", "The `.yaml` file of a detectron2 model.")
    detections: str = setting(
        "", "The `vision_msgs/Detection2DArray` topic of a running detector. Empty: none."
    )
    max_regions: int = setting(10, "Regions that are offered.", within=(1, 36), live=True)
    max_features: int = setting(
        3,
        "Regions that get a SigLIP feature, which is the costliest step.",
        within=(0, 36),
        live=True,
    )
    feature_prior: float = setting(
        0.02, "A region with a lower prior gets no feature.", within=(0, 1), live=True
    )
    feature_ratio: float = setting(
        0.15,
        "Nor does a region whose prior is less than this share of the best one's.",
        within=(0, 1),
        live=True,
    )
    hard_fan: bool = setting(
        False, "Take every region that touches the paper's fan as equally likely."
    )
