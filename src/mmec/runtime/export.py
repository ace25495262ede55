"""Export one recipe to OpenVINO: `python -m mmec.runtime.export RECIPE_JSON FOLDER`."""

import json
import sys
from pathlib import Path

import torch

from mmec.runtime.eager import build
from mmec.runtime.int8 import quantize
from mmec.runtime.networks import Recipe
from mmec.runtime.openvino import ov

# isort: split
import nncf  # After OpenVINO, so that it cannot report usage either.


def export(recipe: Recipe, folder: Path) -> None:
    blueprint = build(recipe)
    shapes = blueprint.shapes or [tensor.shape for tensor in blueprint.example]
    if blueprint.int8_parts:
        quantize(blueprint.module, blueprint.int8_parts, blueprint.samples)
    with torch.no_grad():
        model = ov.convert_model(
            blueprint.module,
            example_input=blueprint.example,
            input=[ov.PartialShape(list(shape)) for shape in shapes],
        )
    if blueprint.int8_weights:
        model = nncf.compress_weights(model, ignored_scope=_outside(blueprint.int8_weights))
    if blueprint.int8_convolutions:
        # Without VNNI, sums of full 8-bit weights overflow. Biases fitted to made-up pictures are
        # worse than none.
        careful = nncf.AdvancedQuantizationParameters(
            overflow_fix=nncf.OverflowFix.ENABLE, disable_bias_correction=True
        )
        model = nncf.quantize(
            model,
            nncf.Dataset(blueprint.samples),
            ignored_scope=_outside(blueprint.int8_convolutions),
            advanced_parameters=careful,
        )
    ov.save_model(model, folder / "model.xml", compress_to_fp16=False)


def _outside(pattern: str) -> nncf.IgnoredScope:
    return nncf.IgnoredScope(patterns=[f"^(?!.*{pattern}).*"], validate=False)


if __name__ == "__main__":
    export(Recipe(**json.loads(sys.argv[1])), Path(sys.argv[2]))
