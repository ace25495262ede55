"""What every source yields."""

from dataclasses import dataclass

from mmec.geometry import Array, Image, Intrinsics


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture. `depth` is aligned with it: float32, in metres, 0 where unknown."""

    image: Image
    stamp_s: float
    depth: Array | None = None
    intrinsics: Intrinsics | None = None


@dataclass(frozen=True)
class Utterance:
    """What the person said, and when, on the same clock as the frames."""

    text: str
    stamp_s: float
