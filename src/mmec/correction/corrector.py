"""The correction model: what an utterance means, and which region a correction is about."""

from collections.abc import Sequence

from mmec.correction.meaning import Meaning, Resolution
from mmec.correction.settings import CorrectionSettings
from mmec.regions.region import Region
from mmec.runtime.settings import RuntimeSettings


class Corrector:
    def __init__(self, settings: CorrectionSettings, runtime: RuntimeSettings) -> None:
        raise NotImplementedError

    def understand(self, u1: str | None, u2: str, confirming: bool = False) -> Meaning:
        raise NotImplementedError

    def resolve(
        self, u1: str, u2: str, regions: Sequence[Region], size: tuple[int, int]
    ) -> Resolution:
        raise NotImplementedError
