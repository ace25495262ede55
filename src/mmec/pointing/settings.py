"""How gestures are found."""

from dataclasses import dataclass

from mmec.settings import Settings, setting

LIVE_STRATEGIES = ("first_middle", "first_averaged")


@dataclass(frozen=True)
class PointingSettings(Settings):
    landmark_models: str = setting(
        "", "A folder with MediaPipe's four `.tflite` networks. Empty: download them."
    )
    finger_only: bool = setting(False, "Aim along the finger's line alone, as the paper does.")
    min_score: float = setting(
        0.3,
        "The least gesture score that a spoken correction may rely on.",
        within=(0.05, 1),
        live=True,
    )
    hold_s: float = setting(0.2, "How long a gesture must be steady.", within=(0, 5), live=True)
    steady_hands: float = setting(
        0.6,
        "How far the fingertip may stray in a hold, in hand lengths.",
        within=(0.05, 5),
        live=True,
    )
    strategy: str = setting(
        "first_middle",
        "Which frames of a hold's first second get regions: the middle one, or three.",
        choices=LIVE_STRATEGIES,
    )
