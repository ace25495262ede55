"""Pretrained models, by their name on the Hugging Face hub or from a folder."""

from pathlib import Path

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
