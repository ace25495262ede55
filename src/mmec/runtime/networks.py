"""Networks as plain functions on arrays: OpenVINO on a CPU, torch on a GPU.

A network is written once, as a torch module. On a CPU it is exported in a process of its own,
compiled and cached, so a process that runs it never imports torch.
"""

import hashlib
import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from mmec.errors import ModelError
from mmec.geometry import Array
from mmec.runtime.compiled import Compiled, Model
from mmec.runtime.hub import model_folder
from mmec.runtime.settings import RuntimeSettings

Network = Callable[..., list[Array]]
"""Arrays in, arrays out. One thread at a time may call it."""
_EXPORTER = [Path(__file__).with_name(f"{name}.py") for name in ("export", "int8", "samples")]


@dataclass(frozen=True)
class Recipe:
    """How to build one network.

    `builder` is `module:function`. It is called with the folder of the pretrained model `source`
    and with `options`, and returns a `mmec.runtime.eager.Blueprint`. The export is redone when
    the recipe, the builder's file, one of `files` or the exporter changes.
    """

    builder: str
    source: str
    options: dict[str, int | float | str] = field(default_factory=dict)
    files: tuple[str, ...] = ()


def load(recipe: Recipe, runtime: RuntimeSettings) -> Network:
    """Build the network for the device that `runtime` names."""
    if runtime.device == "torch" or uses_cuda(runtime.device):
        from mmec.runtime.eager import torch_network

        return torch_network(recipe, "cuda" if uses_cuda(runtime.device) else "cpu")
    return Compiled(_exported(recipe), runtime.threads)


@cache
def uses_cuda(device: str) -> bool:
    if device in ("cpu", "torch") or (device == "auto" and not Path("/dev/nvidiactl").exists()):
        return False
    import torch

    try:
        # A GPU that is too old or too new for this torch counts as available, until a kernel runs.
        (torch.ones(2, 2, device="cuda") @ torch.ones(2, 2, device="cuda")).relu().cpu()
    except (AssertionError, RuntimeError) as error:  # The first is from a torch without CUDA.
        if device == "cuda":
            raise ModelError(
                f"device is cuda, but torch {torch.__version__} finds no usable GPU: "
                f"{str(error).strip().partition(chr(10))[0]}"
            ) from error
        return False
    return True


def _exported(recipe: Recipe) -> Model:
    module, function = recipe.builder.split(":")
    spec = find_spec(module)
    assert spec and spec.origin
    folder = model_folder(recipe.source)
    weights = sorted((file.name, file.stat().st_size) for file in folder.glob("*.safetensors"))
    # Options that name one of `files` count by content, so a moved install keeps its cache.
    options = {key: value for key, value in recipe.options.items() if value not in recipe.files}
    digest = hashlib.sha256(json.dumps([recipe.source, weights, options]).encode())
    for file in (Path(spec.origin), *map(Path, recipe.files), *_EXPORTER):
        digest.update(file.read_bytes())

    def export(target: Path) -> Path:
        command = [sys.executable, "-m", "mmec.runtime.export", json.dumps(asdict(recipe))]
        result = subprocess.run([*command, target], capture_output=True, text=True, check=False)
        if result.returncode:
            raise ModelError(f"Could not compile '{recipe.source}':\n{result.stderr[-2000:]}")
        return target / "model.xml"

    return Model(function, digest.hexdigest()[:16], export)
