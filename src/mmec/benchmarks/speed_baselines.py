"""The alternatives: MediaPipe's own runtime, and stock `transformers` in float32."""

import time
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import cv2
import torch
from transformers import (
    OwlViTForObjectDetection,
    OwlViTProcessor,
    Sam2Model,
    SiglipVisionModel,
    T5ForConditionalGeneration,
)
from transformers.utils import logging

from mmec.geometry import Box, Image
from mmec.pipeline.presets import PRESETS
from mmec.runtime.hub import model_folder

_OWL_THRESHOLD = 0.1  # That of its model card.
_POINTS, _CROPS, _PROMPT_TOKENS, _NEW_TOKENS = 16, 8, 40, 6
logging.set_verbosity_error()
logging.disable_progress_bar()


def mediapipe_s(images: Sequence[Image]) -> float | None:
    """CPU seconds a frame for Hands and Pose; None if `mediapipe` is not installed."""
    if not find_spec("mediapipe"):
        return None
    solutions = import_module("mediapipe").solutions
    with solutions.hands.Hands() as hands, solutions.pose.Pose() as pose:
        began_s = time.process_time()
        for image in images:
            rgb = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
            hands.process(rgb)
            pose.process(rgb)
        return (time.process_time() - began_s) / len(images)


class StockOwl:
    """The quickest way to find a name in a picture without mmec."""

    def __init__(self) -> None:
        folder = model_folder(PRESETS["default"].regions.owl_model)
        self._processor: Any = OwlViTProcessor.from_pretrained(folder)
        self._model = OwlViTForObjectDetection.from_pretrained(folder, dtype="float32")

    @torch.inference_mode()
    def find(self, image: Image, name: str) -> Box | None:
        rgb = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        inputs = self._processor(text=[[f"a photo of a {name}"]], images=rgb, return_tensors="pt")
        [found] = self._processor.post_process_grounded_object_detection(
            self._model(**inputs), _OWL_THRESHOLD, [image.shape[:2]]
        )
        scores = found["scores"]
        return Box(*found["boxes"][scores.argmax()].tolist()) if len(scores) else None


class Stock:
    """The first paper's steps with stock models. It finds no hands, and its time does not depend
    on what it is shown."""

    def __init__(self) -> None:
        preset = PRESETS["default"]
        self._sam = Sam2Model.from_pretrained(
            model_folder(preset.regions.sam_model), dtype="float32"
        )
        self._siglip = SiglipVisionModel.from_pretrained(
            model_folder(preset.regions.feature_model), dtype="float32"
        )
        backbone = model_folder(preset.correction.backbone)
        self._t5: Any = T5ForConditionalGeneration.from_pretrained(backbone, dtype="float32")

    @torch.inference_mode()
    def correct(self) -> None:
        """SAM 2.1 at 1024 px with 16 points, SigLIP on 8 crops, and T5."""
        self._sam(
            pixel_values=torch.rand(1, 3, 1024, 1024),
            input_points=1024 * torch.rand(1, _POINTS, 1, 2),
            input_labels=torch.ones(1, _POINTS, 1, dtype=torch.int64),
        )
        self._siglip(pixel_values=torch.rand(_CROPS, 3, 224, 224))
        self.understand()

    @torch.inference_mode()
    def understand(self) -> None:
        tokens = torch.arange(10, 10 + _PROMPT_TOKENS)[None]
        self._t5.generate(tokens, min_new_tokens=_NEW_TOKENS, max_new_tokens=_NEW_TOKENS)
