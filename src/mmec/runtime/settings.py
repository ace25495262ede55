"""Where models run."""

from dataclasses import dataclass

from mmec.settings import Settings, setting

DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True)
class RuntimeSettings(Settings):
    device: str = setting(
        "auto",
        "`cpu` runs OpenVINO, `cuda` runs torch, `auto` takes a GPU if torch can use one.",
        choices=DEVICES,
    )
    threads: int = setting(2, "CPU threads for each model.", within=(1, 64))
