"""The detectors that keep the beam off people."""

from dataclasses import dataclass

from mmec.runtime.pretrained import DETR, SIGLIP
from mmec.settings import Settings, setting


@dataclass(frozen=True)
class PeopleSettings(Settings):
    people_model: str = setting(DETR, "A DETR on ResNet-50: its name on the hub, or a folder.")
    people_size_px: int = setting(
        320,
        "The picture is scaled to the area of a square with this side. Larger finds smaller "
        "people, but the beam stays off if the detector takes more than about 450 ms.",
        within=(288, 1024),
    )
    people_threshold: float = setting(
        0.3, "The least score that counts as a person.", within=(0.01, 0.5)
    )
    face_model: str = setting(
        SIGLIP, "The SigLIP that judges faces under the dot: its name on the hub, or a folder."
    )
