"""The file that holds the trained part of the correction model."""

import json
from pathlib import Path

from safetensors import SafetensorError, safe_open

from mmec.correction.settings import CorrectionSettings
from mmec.errors import ModelError
from mmec.geometry import Array

SHIPPED = Path(__file__).parents[1] / "assets" / "correction.safetensors"
FORMAT = "mmec-vlt5-2"


def checked_weights(settings: CorrectionSettings) -> Path:
    """The weights file, once it is known to be one, and trained for the models in `settings`."""
    path = Path(settings.weights).expanduser().resolve() if settings.weights else SHIPPED
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise ModelError(f"Cannot read the weights '{path}': {error}") from error
    if metadata.get("format") != FORMAT:
        raise ModelError(f"'{path}' is not a file that `mmec train` wrote.")
    for key in ("backbone", "feature_model"):
        source, trained = getattr(settings, key), metadata[key]
        # A folder may be a copy of any model, so only hub names can be compared.
        if source != trained and not any(Path(s).expanduser().is_dir() for s in (source, trained)):
            raise ModelError(
                f"'{path}' was trained with the {key} '{trained}', not '{source}'. "
                "Train weights for it with `mmec train`."
            )
    return path


def phrasebook(weights: Path) -> dict[str, Array]:
    """SigLIP's vectors for common names and descriptions, which then take no time to encode."""
    with safe_open(weights, "numpy") as file:
        captions = json.loads(file.metadata()["captions"])
        return dict(zip(captions, file.get_tensor("phrasebook"), strict=True))
