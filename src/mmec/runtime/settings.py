"""Where models run."""

from dataclasses import dataclass

from mmec.settings import Settings, setting

DEVICES = ("auto", "cpu", "cuda", "torch")


@dataclass(frozen=True)
class RuntimeSettings(Settings):
    device: str = setting(
        "auto",
        "`cpu` runs OpenVINO, `cuda` runs torch, `auto` takes a GPU if torch can use one. "
        "`torch` is the slow reference: float32 on the CPU.",
        choices=DEVICES,
    )
    threads: int = setting(2, "CPU threads for each model.", within=(1, 64))
