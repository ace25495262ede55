"""How simulated bags are recorded."""

from dataclasses import dataclass

from mmec.settings import Settings, setting


@dataclass(frozen=True)
class RecordingSettings(Settings):
    fps: int = setting(30, "Colour frames a second.", within=(5, 60))
    depth_every: int = setting(6, "Colour frames to one depth frame.", within=(1, 60))
    jpeg_quality: int = setting(85, "Quality of the colour frames.", within=(10, 100))
