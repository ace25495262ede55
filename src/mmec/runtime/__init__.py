"""Getting, compiling and running models."""

import os

# Libraries read these switches when they are first imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# `progress` shows downloads, and a failed one is reported.
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
# Spinning worker threads make torch four times slower beside other busy processes.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
