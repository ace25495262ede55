"""Pretrained models, by their name on the Hugging Face hub or from a folder."""

from pathlib import Path

from mmec.errors import ModelError
from mmec.runtime.cache import cached

DETR = "facebook/detr-resnet-50"
DINO = "facebook/dinov2-small"
SAM = "facebook/sam2.1-hiera-tiny"
T5 = "google/flan-t5-small"
SIGLIP = "google/siglip-base-patch16-224"
WHISPER = "openai/whisper-base.en"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

# Weights come only as safetensors, which cannot run code.
_FILES = ["*.json", "*.model", "*.txt", "model*.safetensors"]
_REVISIONS = {
    DETR: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    DINO: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    SAM: "de431c4043854a71d8101e17995dfe596bf101a5",
    T5: "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    SIGLIP: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    WHISPER: "911407f4214e0e1d82085af863093ec0b66f9cd6",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def model_folder(source: str) -> Path:
    """The folder that holds the model `source`. A hub model is downloaded once."""
    folder = Path(source).expanduser()
    if folder.is_dir():
        return folder.resolve()
    return cached(f"hub/{source.replace('/', '--')}", lambda target: _download(source, target))


def _download(name: str, target: Path) -> None:
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(
            name, revision=_REVISIONS.get(name), local_dir=target, allow_patterns=_FILES
        )
        if not any(target.glob("*.safetensors")):
            raise FileNotFoundError("it has no safetensors weights")
    except Exception as error:  # The hub client's failures share no base class.
        raise ModelError(
            f"The model '{name}' is no folder, and could not be downloaded: {error}\n"
            "Without a network, run `mmec demo` on a machine that has one and copy its "
            f"{target.parents[1]} here."
        ) from error
