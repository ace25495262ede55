"""`mmec train` itself, with a tiny T5 and a tiny SigLIP."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from transformers import SiglipConfig, SiglipModel, T5Config, T5Model

from mmec.cli.main import main
from mmec.correction.corrector import Corrector
from mmec.correction.inputs import inputs
from mmec.correction.meaning import MODEL_ACTS, Act
from mmec.correction.prompt import Prompter
from mmec.correction.settings import CorrectionSettings
from mmec.correction.vlt5 import trained_model
from mmec.correction.weights import checked_weights, phrasebook
from mmec.geometry import Box
from mmec.reference.reasoning.weights import load_weights
from mmec.runtime.hub import model_folder
from mmec.runtime.settings import RuntimeSettings
from mmec.training.batches import Batches
from mmec.training.colours import colour_of
from mmec.training.crops import load_photos
from support.wording import write_language

RELEASED = Path(__file__).with_name("released")
PAINT = {"red": (20, 20, 200), "green": (30, 160, 30), "blue": (210, 60, 10), "black": (9, 9, 9)}
# A photo of the user's own, COCO's CC BY, COCO's non-commercial, and COCO's with no licence given.
PHOTOS = {"own.jpg": None, "000000000001.jpg": 4, "000000000002.jpg": 2, "000000000003.jpg": None}


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    torch.manual_seed(0)
    T5Model(T5Config(d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2)).save_pretrained(
        folder / "t5"
    )
    tower = {"num_hidden_layers": 0, "intermediate_size": 8, "num_attention_heads": 2}
    text, vision = tower | {"hidden_size": 8, "projection_size": 768}, tower | {"patch_size": 56}
    text["num_hidden_layers"] = 1
    config = SiglipConfig(text_config=text, vision_config=vision)
    SiglipModel(config).save_pretrained(folder / "siglip")
    real = CorrectionSettings()
    for source, name in ((real.backbone, "t5"), (real.feature_model, "siglip")):
        shutil.copy(model_folder(source) / "tokenizer.json", folder / name)
    write_language(folder / "language")
    _write_photos(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MMEC_CACHE", str(folder / "cache"))
        assert _train(folder, "whole", "--validate", "4") == 0
        yield folder


def _write_photos(folder):
    image, images, labels = np.full((100, 400, 3), 128, np.uint8), [], []
    for index, colour in enumerate(PAINT.values()):
        image[20:80, 100 * index + 20 : 100 * index + 80] = colour
    for name, licence in PHOTOS.items():
        cv2.imwrite(str(folder / name), image)
        images.append({"id": name, "file_name": name} | ({"license": licence} if licence else {}))
        for index in range(len(PAINT)):
            box = [100 * index + 20, 20, 60, 60]
            labels.append({"image_id": name, "category_id": index % 2, "bbox": box})
    categories = [{"id": 0, "name": "cube"}, {"id": 1, "name": "tile"}]
    coco = {"images": images, "annotations": labels, "categories": categories}
    (folder / "labels.json").write_text(json.dumps(coco))


def _train(work, out, *more):
    data = ["--language", work / "language", "--photos", work / "labels.json"]
    models = ["--backbone", work / "t5", "--feature-model", work / "siglip", "--device", "cpu"]
    recipe = ["--steps", 6, "--text-steps", 1, "--evidence-steps", 2, "--batch", 8]
    recipe += ["--checkpoint-steps", 2, "--validate", 0]
    if out != "whole" and not (work / out).exists():
        shutil.copytree(work / "whole" / "features", work / out / "features")
    return main(["train", *map(str, [work / out, *data, *models, *recipe, *more])])


def _same_weights(work, out):
    a, b = (load_file(work / name / "correction.safetensors") for name in ("whole", out))
    return all(np.array_equal(a[name], b[name]) for name in a)


def test_a_stopped_run_goes_on_to_the_same_weights(work, monkeypatch):
    batch, steps = Batches.step, []

    def stop_once(self, step):
        steps.append(step)
        if steps == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return batch(self, step)

    monkeypatch.setattr(Batches, "step", stop_once)
    assert _train(work, "stopped") == 130
    assert _train(work, "stopped") == 0
    assert steps == [0, 1, 2, 3, 2, 3, 4, 5]
    assert _same_weights(work, "stopped")


def test_another_seed_gives_other_weights(work, capsys):
    assert _train(work, "seeded", "--seed", "1", "--json") == 0
    assert json.loads(capsys.readouterr().out)["weights"].endswith("correction.safetensors")
    assert not _same_weights(work, "seeded")


def test_tuning_starts_from_the_given_weights(work):
    start = work / "whole" / "correction.safetensors"
    assert _train(work, "tuned", "--tune", start, "--seed", 1, "--learning-rate", 1e-6) == 0
    tuned = load_file(work / "tuned" / start.name)
    assert tuned["queries"] == pytest.approx(load_file(start)["queries"], abs=1e-3)


def test_the_report_has_every_measure(work):
    report = json.loads((work / "whole" / "report.json").read_text())
    assert set(report) == {"held_out_templates", "human_text", "names", "ties"}
    assert all(0 <= share <= 1 for figures in report.values() for share in figures.values())


def test_the_corrector_runs_the_new_weights(work):
    weights = work / "whole" / "correction.safetensors"
    settings = CorrectionSettings(str(work / "t5"), str(weights), str(work / "siglip"))
    corrector = Corrector(settings, RuntimeSettings(device="cpu"))
    assert corrector.resolve("forky", "no, this one", [], (640, 480)).label == "forky"


def test_correction_weights_of_the_first_release_load(work):
    """The file is for a T5 of the same tiny shape, and takes everything for a yes."""
    weights = RELEASED / "correction.safetensors"
    settings = CorrectionSettings(str(work / "t5"), str(weights), str(work / "siglip"))
    model = trained_model(work / "t5", str(checked_weights(settings)))
    prompt = Prompter(work / "t5").prompt("get forky", "hello", True)
    acts, *_ = model(*(torch.tensor(array)[None] for array in inputs(prompt)))
    assert MODEL_ACTS[acts.argmax()] is Act.YES
    assert list(phrasebook(weights)) == ["a photo of a cup"]


def test_machine_weights_of_the_first_release_load():
    weights = RELEASED / "machine.safetensors"
    assert load_weights(str(weights))["near"].tolist() == load_file(weights)["near"].tolist()


def test_only_photos_with_a_permissive_licence_train(work):
    photos = load_photos(work / "labels.json", work / "whole/features/siglip", encoder=None)
    assert [photo.held_out for photo in photos] == [False, False, True, True]
    assert {crop.colour for crop in photos[1].crops if crop.kind == "object"} == set(PAINT)


def test_a_box_of_many_colours_has_none(work):
    assert colour_of(cv2.imread(str(work / "own.jpg")), Box(0, 20, 400, 80)) == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--steps", "7"], "Repeat those settings"),
        (["--steps", "0"], "'steps' must be from 1"),
        (["--photos", "nowhere.json"], "nowhere.json"),
    ],
)
def test_bad_arguments(work, capsys, arguments, message):
    assert _train(work, "whole", *arguments) == 1
    assert message in capsys.readouterr().err
