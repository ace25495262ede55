"""OpenVINO, imported so that it cannot report usage. Import it from here only."""

import sys

# `import openvino` sends an event through this package, and uses a stub where it is missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

__all__ = ["ov"]
