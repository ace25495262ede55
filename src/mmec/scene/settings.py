"""How objects are told to other programs."""

from dataclasses import dataclass

from mmec.settings import Settings, setting


@dataclass(frozen=True)
class ResultSettings(Settings):
    target_frame: str = setting(
        "", "The tf frame of all 3D results. Empty: the camera's optical frame."
    )
