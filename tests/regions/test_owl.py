"""OWL-ViT as mmec runs it, against `transformers`' own in float32."""

import cv2
import numpy as np
import psutil
import torch
from transformers import AutoTokenizer, OwlViTForObjectDetection

from mmec.geometry import Box
from mmec.regions import owl
from mmec.regions.detectors import Detection, things_among, with_people
from mmec.runtime.compiled import release_idle
from mmec.runtime.hub import model_folder
from mmec.runtime.pretrained import OWL
from mmec.runtime.settings import RuntimeSettings
from support.demo import pointing_frame


def test_it_finds_the_same_things_with_much_the_same_scores():
    image, folder = pointing_frame().image, model_folder(OWL)
    rgb = cv2.resize(image, (768, 768))[..., ::-1] / 255
    pixels = (rgb - (0.4815, 0.4578, 0.4082)) / (0.2686, 0.2613, 0.2758)
    prompts = [f"a photo of a {name}" for name in owl.names()]
    words = AutoTokenizer.from_pretrained(folder)(prompts, padding=True, return_tensors="pt")
    with torch.no_grad():
        stock = OwlViTForObjectDetection.from_pretrained(folder, dtype="float32")(
            pixel_values=torch.tensor(pixels).float().permute(2, 0, 1)[None], **words
        )
    centre, size = np.split(stock.pred_boxes[0].numpy() * (image.shape[1::-1] * 2), 2, axis=1)
    boxes = np.hstack([centre - size / 2, centre + size / 2])
    sure = [
        d
        for d in things_among(owl.detections(stock.logits[0].numpy(), boxes, False))
        if d.score > 0.8
    ]
    own = owl.Owl(OWL, RuntimeSettings(device="cpu"))(image)
    assert len(sure) >= 3
    for each in sure:
        assert max(d.score for d in own if d.box.iou(each.box) > 0.7) > each.score - 0.15


def test_a_network_that_gave_back_its_memory_gives_the_same_answer():
    detector, image = owl.Owl(OWL, RuntimeSettings(device="cpu")), pointing_frame().image
    before, held = detector(image), psutil.Process().memory_info().rss
    release_idle(0)
    assert psutil.Process().memory_info().rss < held
    assert [each[:2] for each in detector(image)] == [each[:2] for each in before]


def test_a_users_classes_are_kept_and_their_people_are_no_things():
    box, other = Box(0, 0, 10, 10), Box(20, 0, 30, 10)
    given = [
        Detection(box, 0.9, guess="mug"),
        Detection(box, 0.6, "cup"),
        Detection(other, 1, "Person"),
    ]
    assert things_among(with_people(given)) == [Detection(box, 0.9, "cup", "mug")]
