"""Each compiled model against the same module in torch, in float32."""

import numpy as np

from mmec.benchmarks.speed import demo_case
from mmec.benchmarks.speed_core import parity
from mmec.geometry import Box
from mmec.memory.looks import LookEncoder
from mmec.pipeline.pipeline import Pipeline
from mmec.regions import sam, siglip
from mmec.regions.region import Region
from mmec.runtime.eager import torch_network
from mmec.runtime.pretrained import DINO, SAM
from mmec.runtime.settings import RuntimeSettings
from support.demo import CASE, pointing_frame

CPU, REFERENCE = RuntimeSettings(device="cpu"), RuntimeSettings(device="torch")
BOXES = [Box(*thing["box"]) for thing in CASE["objects"][:3]]


def test_sam_gives_the_same_masks():
    reference = sam.Sam(*(torch_network(each, "cpu") for each in sam.recipes(SAM, 512)), 512)
    points = np.array([[box.center] for box in BOXES])
    (logits, quality), (true_logits, true_quality) = (
        model.view(pointing_frame().image, Box(0, 0, 640, 480)).decode(points, np.ones((3, 1)))
        for model in (sam.Sam.load(SAM, 512, CPU), reference)
    )
    masks, true_masks = logits > 0, true_logits > 0
    ious = (masks & true_masks).sum(axis=(2, 3)) / (masks | true_masks).sum(axis=(2, 3)).clip(1)
    assert ious[true_quality > 0.7].mean() > 0.93
    assert np.abs(quality - true_quality).mean() < 0.05


def test_siglip_gives_the_same_image_features():
    image, reference = pointing_frame().image, torch_network(siglip.image_recipe(), "cpu")
    features = siglip.RegionEncoder(CPU).encode(image, BOXES[:2])
    for box, feature in zip(BOXES, features, strict=False):
        assert reference(siglip.crop(image, box))[0][0] @ feature > 0.99


def test_siglip_gives_the_same_text_features():
    encoder, reference = siglip.TextEncoder(CPU), torch_network(siglip.text_recipe(), "cpu")
    for phrase in ("a photo of a red mug", "forky"):
        assert reference(encoder.tokens(phrase))[0][0] @ encoder.encode(phrase) > 0.99


def test_dino_gives_the_same_look():
    image, segment = pointing_frame().image, Region(BOXES[0], BOXES[0].center)
    fast, exact = (
        LookEncoder(DINO, runtime).of_segment(image, segment) for runtime in (CPU, REFERENCE)
    )
    assert fast @ exact > 0.985


def test_the_whole_pipeline_chooses_the_same_object():
    [row] = parity(Pipeline(runtime=CPU), [demo_case()])
    assert row.what.endswith("of 1") and row.value == 100
