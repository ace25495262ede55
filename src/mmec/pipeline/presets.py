"""The settings of every stage, and the named sets of them."""

from dataclasses import dataclass, field

from mmec.correction.settings import CorrectionSettings
from mmec.dialog.settings import DialogSettings
from mmec.media.settings import InputSettings, SourceSettings
from mmec.pointing.settings import PointingSettings
from mmec.reference.settings import ReferenceSettings
from mmec.regions.settings import RegionSettings
from mmec.scene.settings import ResultSettings


@dataclass(frozen=True)
class Preset:
    pointing: PointingSettings = field(default_factory=PointingSettings)
    regions: RegionSettings = field(default_factory=RegionSettings)
    correction: CorrectionSettings = field(default_factory=CorrectionSettings)
    dialog: DialogSettings = field(default_factory=DialogSettings)
    reference: ReferenceSettings = field(default_factory=ReferenceSettings)
    results: ResultSettings = field(default_factory=ResultSettings)
    source: SourceSettings = field(default_factory=SourceSettings)
    camera: InputSettings = field(default_factory=InputSettings)


PRESETS = {
    "default": Preset(),
    # The finger's line, a hard fan with shortened sides, and a hold of 10 frames at 30 frames/s.
    "paper": Preset(
        PointingSettings(finger_only=True, hold_s=0.3, strategy="first_middle"),
        RegionSettings(hard_fan=True, max_features=10),
    ),
}
