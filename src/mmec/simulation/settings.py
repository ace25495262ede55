"""How simulated bags are recorded."""

from dataclasses import dataclass

from mmec.settings import Settings, setting

MOTIONS = (
    "still", "turn", "drive", "pan", "look-away", "passer-by", "moved", "swapped", "taken-away"
)  # fmt: skip
AIMS = ("object", "spot", "two-objects")


@dataclass(frozen=True)
class RecordingSettings(Settings):
    fps: int = setting(30, "Colour frames a second.", within=(5, 60))
    depth_every: int = setting(6, "Colour frames to one depth frame.", within=(1, 60))
    jpeg_quality: int = setting(85, "Quality of the colour frames.", within=(10, 100))
    depth: bool = setting(True, "Whether depth is recorded.")
    tf: bool = setting(False, "Whether the camera's pose is recorded on /tf.")
