"""A YOLO model of the user's, through `ultralytics` (AGPL)."""

import os
from pathlib import Path

from mmec.errors import ModelError
from mmec.geometry import Box, Image
from mmec.regions.detectors import Detection
from mmec.regions.settings import RegionSettings
from mmec.runtime import openvino  # noqa: F401  First, so that it cannot report usage.
from mmec.runtime.settings import RuntimeSettings

os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", ORT_DISABLE_TELEMETRY="1")

from ultralytics import YOLO

_EXPORTS = ("_openvino_model", ".onnx", ".engine")
_LEAST_SCORE = 0.05


class Boxes:
    def __init__(self, settings: RegionSettings, runtime: RuntimeSettings) -> None:
        path = Path(settings.detector_weights).expanduser()
        if not (path.name.endswith(_EXPORTS) and path.exists()):
            raise ModelError(
                f"detector_weights must be an exported YOLO model, and '{path}' is none. A .pt "
                "file can run code, so export yours: `yolo export model=best.pt format=openvino`."
            )
        self._model = YOLO(path, task="detect")

    def __call__(self, image: Image, survey: bool = False) -> list[Detection]:
        [result] = self._model.predict(image, conf=_LEAST_SCORE, verbose=False)
        rows = result.boxes.data.tolist()
        return [Detection(Box(*box), score, result.names[int(kind)]) for *box, score, kind in rows]
