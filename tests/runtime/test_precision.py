"""Networks compute in float32, whatever narrower types the processor offers."""

import numpy as np
import pytest

from mmec.runtime.compiled import Compiled
from mmec.runtime.openvino import ov


@pytest.mark.parametrize("stored_as", [np.float32, np.uint8])
def test_a_layer_is_as_exact_as_float32(stored_as, tmp_path, monkeypatch):
    monkeypatch.setenv("MMEC_CACHE", str(tmp_path))
    random, ops = np.random.default_rng(0), ov.opset13
    weights = random.integers(0, 256, (128, 256)).astype(stored_as)
    steps = random.uniform(0.001, 0.002, (128, 1)).astype(np.float32)
    tokens = random.normal(size=(16, 256)).astype(np.float32)
    entry = ops.parameter(tokens.shape, np.float32)
    unpacked = ops.multiply(ops.convert(ops.constant(weights), np.float32), ops.constant(steps))
    model = ov.Model(ops.matmul(entry, unpacked, False, True), [entry])
    ov.save_model(model, tmp_path / "layer.xml", compress_to_fp16=False)

    [product] = Compiled(tmp_path / "layer.xml", 1)(tokens)
    np.testing.assert_allclose(product, tokens.astype(float) @ (weights * steps).T, atol=1e-4)
