"""The recorder node's parameters."""

from dataclasses import dataclass

from mmec.errors import SettingError
from mmec.settings import Settings, setting


@dataclass(frozen=True)
class RecorderSettings(Settings):
    record: str = setting("", "The folder for a bag of each correction. Empty: none is recorded.")
    record_limit_mb: int = setting(
        5000,
        "Recording stops when the folder holds this much. Nothing is deleted.",
        within=(1, 10_000_000),
    )
    record_before_s: float = setting(
        8.0, "A bag starts this long before the correction is heard.", within=(1, 60)
    )
    record_rate_hz: float = setting(15.0, "The most frames a second to keep.", within=(1, 60))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.record.lower() in ("true", "false", "on", "off", "yes", "no", "none", "0", "1"):
            raise SettingError(
                f"'record' names a folder, not {self.record!r}. Leave it out to record nothing."
            )
