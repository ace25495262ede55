"""How regions are proposed."""

from dataclasses import dataclass

from mmec.settings import Settings, setting


@dataclass(frozen=True)
class RegionSettings(Settings):
    sam_model: str = setting("facebook/sam2.1-hiera-tiny", "SAM 2.1: a hub name or a folder.")
    feature_model: str = setting(
        "google/siglip-base-patch16-224", "SigLIP: a hub name or a folder."
    )
    sam_px: int = setting(512, "The side of SAM's input: a multiple of 32.", within=(256, 1024))
    prompts: int = setting(20, "Points in the fan at which SAM is prompted.", within=(1, 256))
    max_regions: int = setting(6, "Regions that get features and are offered.", within=(1, 36))
    hard_fan: bool = setting(
        False, "Take every region that touches the paper's fan as equally likely."
    )
