"""The optional detectors against the real libraries, with tiny models trained on the spot.

docs/detectors.md says how to run these in an environment that has the libraries.
"""

import json
import os
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch

from mmec.errors import ModelError
from mmec.geometry import Box
from mmec.regions.detectors import load_detector
from mmec.regions.settings import RegionSettings
from mmec.runtime.settings import RuntimeSettings

CPU = RuntimeSettings(device="cpu")
SIDE_PX = 96
CONFIG = f"""
MODEL:
  META_ARCHITECTURE: ProposalNetwork
  DEVICE: cpu
  PIXEL_STD: [57.0, 57.0, 57.0]
  BACKBONE: {{FREEZE_AT: 0}}
  RESNETS: {{DEPTH: 50, STEM_OUT_CHANNELS: 16, RES2_OUT_CHANNELS: 32, WIDTH_PER_GROUP: 8,
             NORM: BN, OUT_FEATURES: [res3]}}
  ANCHOR_GENERATOR: {{SIZES: [[12, 24]]}}
  RPN: {{IN_FEATURES: [res3], BATCH_SIZE_PER_IMAGE: 64, IOU_THRESHOLDS: [0.3, 0.5],
    NMS_THRESH: 0.5}}
INPUT: {{MIN_SIZE_TEST: {SIDE_PX}}}
"""


def needs(library):
    return pytest.mark.skipif(not find_spec(library), reason=f"{library} is an optional back end")


@pytest.fixture(scope="module")
def patches():
    """Squares round the objects of simulated scenes, with their boxes: to train, and to test."""
    if not (folder := os.environ.get("MMEC_STILLS")):
        pytest.skip("MMEC_STILLS must name the output of `mmec simulate --stills`")
    coco = json.loads(Path(folder, "annotations.json").read_text())
    random, scenes = np.random.default_rng(0), []
    for entry in coco["images"]:
        image = cv2.imread(str(Path(folder, entry["file_name"])))
        sized = [a["bbox"] for a in coco["annotations"] if a["image_id"] == entry["id"]]
        boxes = np.array([[x, y, x + w, y + h] for x, y, w, h in sized], np.float32)
        scenes.append([])
        for box in [Box(*each) for each in boxes if 12 < max(each[2:] - each[:2]) < 50] * 3:
            corner = np.array(box.center) - random.uniform(26, SIDE_PX - 26, 2)
            x, y = corner.clip(0, np.array(image.shape[1::-1]) - SIDE_PX).astype(int)
            moved = (boxes - (x, y, x, y)).clip(0, SIDE_PX).astype(np.float32)
            kept = moved[(moved[:, 2:] - moved[:, :2]).min(axis=1) > 4]
            scenes[-1].append((image[y : y + SIDE_PX, x : x + SIDE_PX].copy(), kept))
    split = len(scenes) * 4 // 5
    return [[each for scene in part for each in scene] for part in (scenes[:split], scenes[split:])]


def assert_boxes_land_on_objects(settings, unseen):
    detector, hits = load_detector(settings, CPU), []
    for image, boxes in unseen[:40]:
        # At twice the size, so that the way back to the picture's pixels is tested too.
        found = detector(cv2.resize(image, None, fx=2, fy=2))
        best = max(found, key=lambda each: each.score, default=None)
        hits.append(bool(best) and any(best.box.iou(Box(*2 * box)) > 0.5 for box in boxes))
    print(f"{settings.detector}: the best box is on an object in {sum(hits)} of {len(hits)}")
    assert np.mean(hits) > 0.4
    return detector


@needs("detectron2")
def test_detectron2(patches, tmp_path):
    from detectron2.config import get_cfg
    from detectron2.modeling import build_model
    from detectron2.structures import Boxes, Instances
    from detectron2.utils.events import EventStorage

    (tmp_path / "rpn.yaml").write_text(CONFIG)
    config = get_cfg()
    config.merge_from_file(str(tmp_path / "rpn.yaml"))
    torch.manual_seed(0)
    model, examples = build_model(config).train(), []
    for image, boxes in patches[0]:
        truth = Instances((SIDE_PX, SIDE_PX), gt_boxes=Boxes(torch.tensor(boxes)))
        examples.append({"image": torch.tensor(image).permute(2, 0, 1), "instances": truth})
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=400)
    with EventStorage():
        for batch in torch.randint(len(examples), (400, 8)):
            optimiser.zero_grad()
            sum(model([examples[index] for index in batch]).values()).backward()
            optimiser.step()
            schedule.step()
    torch.save({"model": model.state_dict()}, tmp_path / "rpn.pth")
    names = {"detector": "detectron2", "detector_config": str(tmp_path / "rpn.yaml")}
    settings = RegionSettings(detector_weights=str(tmp_path / "rpn.pth"), **names)
    assert_boxes_land_on_objects(settings, patches[1])

    torch.save({"model": Path()}, tmp_path / "code.pth")
    for weights, message in [("code.pth", "can run code"), ("missing.pth", "missing.pth")]:
        with pytest.raises(ModelError, match=message):
            load_detector(RegionSettings(detector_weights=str(tmp_path / weights), **names), CPU)


@needs("ultralytics")
def test_ultralytics(patches, tmp_path, monkeypatch):
    from mmec.regions.ultralytics_boxes import YOLO

    monkeypatch.chdir(tmp_path)
    for part, examples in zip(("train", "val"), (patches[0], patches[1][:4]), strict=True):
        Path(part).mkdir()
        for number, (image, boxes) in enumerate(examples):
            cv2.imwrite(f"{part}/{number}.png", image)
            centred = np.hstack([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]])
            np.savetxt(f"{part}/{number}.txt", np.pad(centred / SIDE_PX, ((0, 0), (1, 0))), "%g")
    data = {"path": str(tmp_path), "train": "train", "val": "val", "names": ["thing"]}
    Path("data.yaml").write_text(json.dumps(data))
    model = YOLO("yolov8n.yaml")
    quick = {"val": False, "plots": False, "amp": False, "pretrained": False, "mosaic": 0.0}
    model.train(
        data="data.yaml", epochs=15, imgsz=SIDE_PX, batch=8, nbs=8, project=tmp_path, **quick
    )
    settings = RegionSettings(
        detector="ultralytics", detector_weights=model.export(format="openvino")
    )
    detector = assert_boxes_land_on_objects(settings, patches[1])
    assert {each.name for image, _ in patches[1][:5] for each in detector(image)} == {"thing"}


@needs("ultralytics")
def test_a_pickled_yolo_is_refused(tmp_path):
    (pickled := tmp_path / "best.pt").touch()
    with pytest.raises(ModelError, match="yolo export"):
        load_detector(RegionSettings(detector="ultralytics", detector_weights=str(pickled)), CPU)


@pytest.mark.parametrize("library", ["detectron2", "ultralytics"])
def test_a_missing_library_or_weights_file_gets_its_cure(library):
    cure = "detector_weights" if find_spec(library) else f"conda install -c conda-forge {library}"
    with pytest.raises(ModelError, match=cure):
        load_detector(RegionSettings(detector=library), CPU)
