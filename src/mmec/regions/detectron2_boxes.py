"""The region proposal network of a `detectron2` model of the user's, as in the paper."""

import pickle
from pathlib import Path

import cv2
import torch
from detectron2.config import get_cfg
from detectron2.modeling import build_model

from mmec.errors import ModelError
from mmec.geometry import Box, Image
from mmec.regions.detectors import Detection
from mmec.regions.settings import RegionSettings
from mmec.runtime.networks import uses_cuda
from mmec.runtime.settings import RuntimeSettings

_PROPOSALS = 36


class Boxes:
    def __init__(self, settings: RegionSettings, runtime: RuntimeSettings) -> None:
        weights, config = (
            Path(name).expanduser()
            for name in (settings.detector_weights, settings.detector_config)
        )
        if not (weights.is_file() and config.is_file()):
            raise ModelError(
                "detectron2 needs detector_config (a .yaml) and detector_weights (a .pth), "
                f"but '{config}' and '{weights}' are not both files."
            )
        self._config = get_cfg()
        self._config.merge_from_file(str(config))
        model = self._config.MODEL
        model.META_ARCHITECTURE, model.RPN.POST_NMS_TOPK_TEST = "ProposalNetwork", _PROPOSALS
        model.DEVICE = "cuda" if uses_cuda(runtime.device) else "cpu"
        self._model = build_model(self._config).eval()
        try:
            saved = torch.load(weights, map_location="cpu", weights_only=True)
            state = saved.get("model", saved)
            self._model.load_state_dict({name: state[name] for name in self._model.state_dict()})
        except (pickle.UnpicklingError, EOFError, KeyError, RuntimeError) as error:
            raise ModelError(
                f"'{weights}' is no checkpoint of plain tensors for '{config}' ({error!r:.200}). "
                "A .pkl file can run code: docs/detectors.md shows how to convert one."
            ) from error

    @torch.inference_mode()
    def __call__(self, image: Image, survey: bool = False) -> list[Detection]:
        given, (height, width) = self._config.INPUT, image.shape[:2]
        scale = min(
            given.MIN_SIZE_TEST / min(height, width), given.MAX_SIZE_TEST / max(image.shape)
        )
        pixels = torch.tensor(cv2.resize(image, None, fx=scale, fy=scale)).permute(2, 0, 1)
        pixels = pixels.flip(0) if given.FORMAT == "RGB" else pixels
        found = self._model([{"image": pixels, "height": height, "width": width}])[0]["proposals"]
        boxes, scores = found.proposal_boxes.tensor, found.objectness_logits.sigmoid()
        rows = zip(boxes.tolist(), scores.tolist(), strict=True)
        return [Detection(Box(*box), score) for box, score in rows]
