"""mmec's restatement of SAM against `transformers`' own."""

import cv2
import numpy as np
import pytest
import torch
from transformers import Sam2Model

from mmec.regions.sam import BOX_END, BOX_START, FOREGROUND, recipes
from mmec.runtime.eager import torch_network
from mmec.runtime.hub import model_folder
from mmec.runtime.pretrained import SAM
from support.demo import pointing_frame


@pytest.mark.parametrize("side_px", [288, 448])  # With padded windows, and with none.
def test_it_gives_the_same_logits(side_px):
    image = cv2.resize(pointing_frame().image, (side_px, side_px))[None]
    points = np.random.default_rng(0).uniform(0, side_px, (2, 2, 2)).astype(np.float32)
    labels = np.array([[FOREGROUND, FOREGROUND], [BOX_START, BOX_END]])
    encoder, decoder = (torch_network(recipe, "cpu") for recipe in recipes(SAM, side_px))
    logits, quality = decoder(*encoder(image), points, labels)

    model = Sam2Model.from_pretrained(model_folder(SAM), dtype="float32")
    model.backbone_feature_sizes = [[side_px // stride] * 2 for stride in (4, 8, 16)]
    model.prompt_encoder.image_embedding_size = (side_px // 16,) * 2
    model.prompt_encoder.input_image_size = side_px
    rgb = (image[..., ::-1] / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        own = model(
            pixel_values=torch.tensor(rgb, dtype=torch.float32).permute(0, 3, 1, 2),
            input_points=torch.tensor(points)[None],
            input_labels=torch.tensor(labels)[None],
        )
    np.testing.assert_allclose(logits, own.pred_masks[0], atol=5e-3)
    np.testing.assert_allclose(quality, own.iou_scores[0], atol=1e-4)
