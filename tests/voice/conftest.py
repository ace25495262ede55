import shutil

import pytest

from mmec.runtime.settings import RuntimeSettings
from mmec.voice.settings import VoiceSettings
from mmec.voice.whisper import Whisper


@pytest.fixture(autouse=True)
def _programs():
    if not (shutil.which("espeak-ng") and shutil.which("arecord")):
        pytest.skip("espeak-ng and alsa-utils are not installed")


@pytest.fixture(scope="session")
def whisper():
    return Whisper(VoiceSettings().whisper_model, RuntimeSettings(device="cpu"))
