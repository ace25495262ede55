"""Running a model file in OpenVINO, from a copy that is compiled for this processor."""

import ctypes
import hashlib
import json
import mmap
import shutil
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mmec.geometry import Array
from mmec.runtime.cache import cached
from mmec.runtime.prune import prune

_CONFIG = {
    # Left alone, OpenVINO computes in bfloat16 or float16 where the processor has them, and with
    # VNNI rounds the inputs of layers with 8-bit weights. Results would then depend on the
    # processor, and SAM's masks be wrong. A network that wants 8 bits says so in its `Blueprint`.
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": "0",
    "NUM_STREAMS": 1,
    "ENABLE_CPU_PINNING": False,
    # Fused "snippets" gain 3%, for 50 MB a network and twice the time to load.
    "SNIPPETS_MODE": "DISABLE",
}


_running: set["Compiled"] = set()
_used_s: "WeakKeyDictionary[Compiled, float]" = WeakKeyDictionary()


class Cancelled(Exception):
    """Raised by a run that `cancel_running` has ended."""


class Model(NamedTuple):
    """`file` gives the model's file, which it may write into the scratch folder that it gets."""

    name: str
    version: str
    file: Callable[[Path], Path]

    @classmethod
    def at(cls, path: Path) -> "Model":
        status = path.stat()
        return cls(path.stem, f"{path} {status.st_size} {status.st_mtime_ns}", lambda _: path)


class Compiled:
    """A `Network`. It loads in a quarter of the time that compiling takes."""

    def __init__(self, source: Path | Model, threads: int) -> None:
        from mmec.runtime.openvino import ov  # Nodes that run no network do without it.

        core, options = _core(ov), _CONFIG | {"INFERENCE_NUM_THREADS": threads}
        with _blob(core, Model.at(source) if isinstance(source, Path) else source).open(
            "rb"
        ) as file:
            self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        content = ov.Tensor(np.frombuffer(self._mapping, np.uint8), shared_memory=True)
        model = core.import_model(content, "CPU", options)
        self._request = model.create_infer_request()
        self._fixed = all(port.partial_shape.is_static for port in model.inputs)
        self._has_run = self._cancelled = False

    def __call__(self, *inputs: Array) -> list[Array]:
        self._cancelled = False
        _running.add(self)
        _used_s[self] = time.monotonic()
        try:
            outputs = list(self._request.infer(inputs, share_inputs=True).to_tuple())
        except RuntimeError as error:
            if self._cancelled:
                raise Cancelled from error
            raise
        finally:
            _running.discard(self)
        if not self._has_run:
            self._tidy()
            self._has_run = True
        return outputs

    def release(self) -> None:
        """Give back the working memory, which otherwise stays as large as the largest input's."""
        self._request.get_compiled_model().release_memory()
        self._tidy()

    def cancel(self) -> None:
        # Where shapes vary, a cancelled run leaves some layers set up for the wrong ones.
        if self._fixed:
            self._cancelled = True
            self._request.cancel()

    def _tidy(self) -> None:
        # After a run, OpenVINO has its own arrangement of most weights. The rest are read again.
        self._mapping.madvise(mmap.MADV_DONTNEED)
        ctypes.CDLL(None).malloc_trim(0)


def cancel_running() -> None:
    """End the runs that are under way in this process, of networks whose shapes are fixed."""
    for network in _running.copy():
        network.cancel()


def release_idle(idle_s: float) -> None:
    """Give back the working memory of networks unused for so long. None may be running."""
    for network, used_s in list(_used_s.items()):
        if time.monotonic() - used_s > idle_s:
            del _used_s[network]
            network.release()


@cache
def _core(ov: Any) -> Any:
    """One for the life of the process. Each core sets a stack for signals, and when several go,
    a freed one stays in place: a node that had released its models would crash on Ctrl-C."""
    return ov.Core()


def _blob(core: Any, model: Model) -> Path:
    version = core.get_versions("CPU")["CPU"].build_number
    traits = [
        core.get_property("CPU", f) for f in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    ]

    def compile_into(target: Path) -> None:
        with TemporaryDirectory(dir=target) as scratch:
            exported = core.compile_model(model.file(Path(scratch)), "CPU", _CONFIG).export_model()
        exported.seek(0)
        with (target / "model.blob").open("wb") as file:
            shutil.copyfileobj(exported, file)

    key = json.dumps([model.version, version, traits, _CONFIG])
    digest = hashlib.sha256(key.encode()).hexdigest()[:16]
    entry = cached(f"native/{model.name}-{digest}", compile_into, f"compiling {model.name}")
    prune(entry)
    return entry / "model.blob"
