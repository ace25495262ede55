"""Where utterances start and end. The real detector runs; a stand-in counts what it is given."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.benchmarks.voice_speakers import NOISES, espeak, in_room, noise
from mmec.correction.language.english import words_of
from mmec.voice import RATE_HZ
from mmec.voice.activity import CHUNK
from mmec.voice.listener import LONGEST_S, Listener
from mmec.voice.settings import VoiceSettings


def hear(sound):
    """The transcripts, and the lengths in seconds of what was transcribed."""
    calls = []
    listener = Listener(
        VoiceSettings(), lambda s: calls.append(len(s) / RATE_HZ) or str(len(calls))
    )
    chunks = np.pad(sound, (0, -len(sound) % CHUNK)).astype(np.float32).reshape(-1, CHUNK)
    return [each for chunk in chunks for each in listener.hear(chunk)], calls


@pytest.mark.parametrize("kind", NOISES)
def test_silence_and_noise_give_nothing(kind):
    sound = noise(kind, 3 * RATE_HZ, np.random.default_rng(0))
    assert hear(np.concatenate([level * sound for level in (0, 0.2, 0.01)])) == ([], [])


@settings(max_examples=5)
@given(st.floats(0, 2), st.sampled_from(NOISES), st.floats(0.2, 4))
def test_each_utterance_is_timed_and_its_partial_is_reused(lead_s, kind, gain):
    spoken = gain * in_room(espeak()("I meant this one"), kind, 15, np.random.default_rng(0))
    heard, calls = hear(np.concatenate([np.zeros(round(lead_s * RATE_HZ)), spoken, spoken]))
    finals, length_s = [each for each in heard if each.final], len(spoken) / RATE_HZ
    middles_s = [lead_s + length_s / 2, lead_s + 1.5 * length_s]
    assert [each.spoken_s for each in finals] == pytest.approx(middles_s, abs=0.25)
    assert all(each._replace(final=False) in heard for each in finals)
    assert len(calls) == len(heard) - 2


def test_a_comma_does_not_split_an_utterance():
    heard, _ = hear(in_room(espeak()("no, that one"), "fan", 15, np.random.default_rng(0)))
    assert [each.final for each in heard].count(True) == 1


def test_endless_speech_is_cut_to_what_whisper_takes():
    heard, calls = hear(espeak()("and then we all went on and on " * 14))
    assert any(each.final for each in heard) and max(calls) < LONGEST_S + 1


@pytest.mark.parametrize(
    ("answer", "early_s"), [("", 0), ("yes", 0.1), ("no, the red one", 0.05), ("yes", -0.5)]
)
def test_an_answer_is_told_from_the_question_that_it_overlaps(whisper, answer, early_s):
    line = "The blue mug?"
    question = np.trim_zeros(espeak()(line).round(3))
    said = espeak("en-gb+f3")(answer) if answer else np.zeros(1)
    sound = np.pad(said, (len(question) - round(early_s * RATE_HZ), RATE_HZ))
    sound[: len(question)] += question
    listener, heard = Listener(VoiceSettings(), whisper.transcribe), []
    for index, chunk in enumerate(sound[: len(sound) // CHUNK * CHUNK].reshape(-1, CHUNK)):
        audible = index * CHUNK < len(question) + RATE_HZ // 4
        heard += listener.hear(chunk.astype("f"), False, line * audible)
    assert [words_of(each.text) for each in heard] == [words_of(answer)] * bool(answer)
