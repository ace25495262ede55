"""OpenVINO against torch, and our pass through T5 against `transformers`' own."""

from random import Random

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from transformers import T5EncoderModel

from mmec.correction.backbone import Backbone
from mmec.correction.corrector import vlt5_recipe
from mmec.correction.decoding import Reading
from mmec.correction.inputs import Phrase, inputs
from mmec.correction.prompt import Prompter
from mmec.correction.settings import CorrectionSettings
from mmec.geometry import Box, softmax
from mmec.regions.region import Region
from mmec.runtime.eager import torch_network
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import load
from mmec.runtime.settings import RuntimeSettings
from mmec.training.dialogues import Writer
from support.wording import small_grammar

SETTINGS = CorrectionSettings()


@pytest.fixture(scope="module")
def cases():
    """Prompts and inputs with 0 to 36 regions, and what torch makes of them."""
    recipe, rng = vlt5_recipe(SETTINGS), np.random.default_rng(0)
    network, writer = torch_network(recipe, "cpu"), Writer(small_grammar(), Random(0))
    prompter = Prompter(model_folder(SETTINGS.backbone))
    names = load_file(recipe.files[0])["evidence.vocabulary"].astype(np.float32)
    result = []
    for count in [0, 0, 0, 1, 7, 36] * 6:
        dialogue = writer.dialogue()
        prompt = prompter.prompt(dialogue.u1.text, dialogue.u2.text, dialogue.confirming)
        vectors = names[rng.choice(len(names), count + 1)]
        # Like SigLIP's own, these unit vectors have a cosine of about 0.1 with their names.
        features = 0.12 * vectors + rng.normal(size=vectors.shape) / 768**0.5
        priors = np.sort(rng.dirichlet(np.ones(count + 1)))[::-1]
        regions = [
            Region(Box(i, 9, 60 + i, 90), (0, 0), priors[i], features[i]) for i in range(count)
        ]
        phrases = [Phrase((prompt.words2[-1],) * 2, vectors[1])] if count else []
        example = [array[None] for array in inputs(prompt, phrases, regions, (640, 480))]
        result.append((prompt, example, Reading(prompt, *(x[0] for x in network(*example)))))
    return result


def test_openvino_agrees_with_torch(cases):
    network = load(vlt5_recipe(SETTINGS), RuntimeSettings(device="cpu"))
    for prompt, example, reference in cases:
        compiled = Reading(prompt, *(x[0] for x in network(*example)))
        assert compiled.meaning(0.9) == reference.meaning(0.9)
        assert softmax(compiled.regions) == pytest.approx(softmax(reference.regions), abs=0.04)


def test_with_no_regions_and_no_training_the_encoder_is_t5s_own():
    folder = model_folder(SETTINGS.backbone)
    tokens = torch.randint(3, 32000, (1, 140), generator=torch.Generator().manual_seed(0))
    backbone = Backbone(folder).eval()
    padded = torch.cat([tokens, torch.zeros(1, 5, dtype=torch.int64)], 1)
    with torch.inference_mode():
        ours = backbone.encode(backbone.embed(padded), torch.zeros(1, 0, 512), padded > 0)
        theirs = T5EncoderModel.from_pretrained(folder, dtype="float32")(tokens).last_hidden_state
    torch.testing.assert_close(ours[:, :140], theirs, atol=1e-4, rtol=1e-3)
