"""Pretrained models, by their name on the Hugging Face hub or from a folder."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from mmec.errors import ModelError
from mmec.runtime.cache import cached
from mmec.runtime.pretrained import REVISIONS

# Weights come only as safetensors, which cannot run code.
_FILES = ["*.json", "*.model", "*.txt", "model*.safetensors"]


def model_folder(source: str) -> Path:
    """The folder that holds the model `source`. A hub model is downloaded once."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return folder.resolve()
    entry = f"hub/{source.replace('/', '--')}"
    return cached(entry, lambda target: _download(source, target), f"downloading {folder.name}")


def _download(name: str, target: Path) -> None:
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(
            name, revision=REVISIONS.get(name), local_dir=target, allow_patterns=_FILES
        )
        if not any(target.glob("*.safetensors")):
            raise FileNotFoundError("it has no safetensors weights")
    except Exception as error:  # The hub client's failures share no base class.
        raise ModelError(
            f"The model '{name}' is no folder, and could not be downloaded: {error}\n"
            "Without a network, run `mmec demo` on a machine that has one and copy its "
            f"{target.parents[1]} here."
        ) from error
    if name in REVISIONS:
        _halve(target / "model.safetensors")


def _halve(file: Path) -> None:
    """Keep the matrices in float16, for half the disk. Most are later rounded to 8 bits anyway."""
    tensors = load_file(file)
    for name, tensor in tensors.items():
        if tensor.dtype == np.float32 and tensor.ndim > 1:
            tensors[name] = tensor.astype(np.float16)
    save_file(tensors, file, metadata={"format": "pt"})
