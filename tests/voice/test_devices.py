from itertools import islice

import numpy as np
import pytest

from mmec.voice import RATE_HZ
from mmec.voice.devices import read_microphone

# A card that gives 48 kHz, whatever it is asked for. Only `plug` is told its rate.
ALSA = """
pcm.hw {{ @args [CARD DEV] @args.CARD.type string @args.DEV.type integer
          type file slave.pcm.type null file "/dev/null" infile "{sound}" }}
pcm.plug {{ @args [SLAVE] @args.SLAVE.type string type plug slave {{ pcm $SLAVE rate 48000 }} }}
"""


def test_a_card_that_runs_at_48_khz_keeps_its_pitch(tmp_path, monkeypatch):
    tone = 9000 * np.sin(2 * np.pi * 1000 * np.arange(480_000) / 48_000)
    (tmp_path / "tone.raw").write_bytes(tone.astype("<i2").tobytes())
    (tmp_path / "alsa.conf").write_text(ALSA.format(sound=tmp_path / "tone.raw"))
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    sound = np.concatenate(list(islice(read_microphone("hw:1,0"), 16)))
    assert np.abs(np.fft.rfft(sound)).argmax() * RATE_HZ / len(sound) == pytest.approx(1000, abs=10)
