import re

import av
import numpy as np
import pytest

from mmec.benchmarks.voice_speakers import espeak, in_room, noise, save_sound
from mmec.errors import InputError
from mmec.graph.description import describe
from mmec.runtime.hub import model_folder
from mmec.runtime.settings import RuntimeSettings
from mmec.testing.laser_bench import clutter
from mmec.voice import RATE_HZ
from mmec.voice.settings import VoiceSettings
from mmec.voice.track import has_track, transcribe_file

CPU = RuntimeSettings(device="cpu")


def spoken(text):
    return in_room(espeak()(text), "fan", 20, np.random.default_rng(0))


def words(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def test_learned_names_are_spelt_as_they_were_learned(whisper):
    sound = spoken("bring me Forky")
    assert "Phorkie" not in whisper.transcribe(sound)
    assert "Phorkie" in whisper.transcribe(sound, ["Bruno", "Phorkie"])


def test_a_clatter_is_not_heard_as_the_learned_names(whisper):
    random = np.random.default_rng(0)
    sounds = [noise("clatter", 2 * RATE_HZ, random) for _ in range(4)]
    assert [whisper.transcribe(sound, ["Kiki", "Wobbles"]) for sound in sounds] == [""] * 4


def test_a_flood_of_odd_names_does_no_harm(whisper):
    names = ["<|endoftext|>", "üñï", *(f"Thing{n}" for n in range(500))]
    assert (
        words(whisper.transcribe(spoken("please open the window"), names))
        == "please open the window"
    )


def test_compiled_with_thinned_silence_matches_transformers_with_all_of_it(whisper):
    import torch
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    folder = model_folder(VoiceSettings().whisper_model)
    sound = spoken("no, I meant this one")
    extractor = WhisperFeatureExtractor.from_pretrained(folder)
    mel = extractor(sound, sampling_rate=RATE_HZ, return_tensors="pt").input_features
    tokens = [50257, 50362, 1400, 11, 314, 4001, 428]
    with torch.inference_mode():
        model = WhisperForConditionalGeneration.from_pretrained(folder, dtype="float32")
        expected = model(mel, decoder_input_ids=torch.tensor([tokens])).logits[0].softmax(-1)

    heard, past = whisper.listen(sound), None
    for start, end in (0, 4), (4, 5), (5, 6), (6, 7):
        logits, past = whisper.spell(tokens[start:end], past, heard)
        assert logits.argmax() == expected[end - 1].argmax()
        assert (torch.tensor(logits).softmax(0) - expected[end - 1]).abs().max() < 0.25


def test_one_word_is_heard_once(whisper):
    assert [words(whisper.transcribe(spoken(word))) for word in ("no", "stop")] == ["no", "stop"]


def write_video(path, sound=None):
    with av.open(path, "w") as file:
        video = file.add_stream("mpeg4", rate=1, width=640, height=480)
        if sound is not None:
            audio = file.add_stream("aac", rate=44100, layout="stereo")
            frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
            frame.sample_rate, frame.pts = RATE_HZ, 0
            file.mux([*audio.encode(frame), *audio.encode()])
        file.mux([*video.encode(av.VideoFrame.from_ndarray(clutter(), "bgr24")), *video.encode()])


def test_the_sound_track_of_a_video(tmp_path):
    first, second = spoken("please open the window"), spoken("no, I meant this one")
    write_video(path := tmp_path / "a: b.mp4", np.concatenate([first, second[:-RATE_HZ]]))
    heard = transcribe_file(path, CPU)
    assert [words(each.text) for each in heard] == ["please open the window", "no i meant this one"]
    middles_s = np.array([len(first) / 2, len(first) + len(second) / 2]) / RATE_HZ
    assert [each.stamp_s for each in heard] == pytest.approx(middles_s, abs=0.3)
    voice = describe({"source": str(path), "voice": "true"}).nodes["voice"]
    assert VoiceSettings.among(voice).recording == path
    assert "voice" not in describe({"source": str(path)}).nodes


def test_files_with_nothing_to_hear(tmp_path):
    write_video(tmp_path / "mute.mp4")
    (tmp_path / "text.wav").write_text("no sound")
    for name in "mute.mp4", "text.wav", "missing.wav":
        assert not has_track(tmp_path / name)
        with pytest.raises(InputError, match=name):
            transcribe_file(tmp_path / name, CPU)
    save_sound(tmp_path / "silent.wav", np.zeros(RATE_HZ))
    assert transcribe_file(tmp_path / "silent.wav", CPU) == []
