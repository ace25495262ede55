"""How gestures are found."""

from dataclasses import dataclass

from mmec.settings import Settings, setting

LIVE_STRATEGIES = ("onset", "first_middle", "first_averaged")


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
        "onset",
        "Which frames of a hold get regions: the first after `hold_s`, the middle one of its first "
        "second, or three of that second.",
        choices=LIVE_STRATEGIES,
    )
