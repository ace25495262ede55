"""The graph's nodes, and the settings that each one declares."""

from dataclasses import Field, fields
from functools import cache
from typing import Any

from mmec.console.settings import ConsoleSettings
from mmec.correction.settings import CorrectionSettings
from mmec.dialog.settings import DialogSettings
from mmec.laser.settings import HeadSettings, LaserSettings, SimSettings
from mmec.media.settings import InputSettings, SourceSettings
from mmec.people.settings import PeopleSettings
from mmec.pointing.settings import PointingSettings
from mmec.recording.settings import RecorderSettings
from mmec.reference.settings import ReferenceSettings
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.scene.settings import ResultSettings
from mmec.settings import Settings
from mmec.voice.settings import VoiceSettings, VoiceSwitch

NODES: dict[str, tuple[type[Settings], ...]] = {
    "camera": (SourceSettings,),
    "pointing": (InputSettings, PointingSettings, HeadSettings, PeopleSettings, RuntimeSettings),
    "regions": (RegionSettings, ResultSettings, RuntimeSettings),
    "correction": (CorrectionSettings, RuntimeSettings),
    "dialog": (
        DialogSettings,
        ResultSettings,
        VoiceSwitch,
    ),
    "reference": (ReferenceSettings, RuntimeSettings),
    "laser": (InputSettings, LaserSettings, SimSettings),
    "voice": (VoiceSettings, RuntimeSettings),
    "console": (InputSettings, ConsoleSettings),
    "recorder": (InputSettings, RecorderSettings),
}


@cache
def parameters(node: str) -> dict[str, Field[Any]]:
    return {spec.name: spec for kind in NODES[node] for spec in fields(kind)}
