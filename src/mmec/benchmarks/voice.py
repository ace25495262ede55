"""How well and how soon speech is recognised. The sentences are model-written.

`python -m mmec.benchmarks.voice [latency]`
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mmec.benchmarks.voice_speakers import NOISES, espeak, in_room, noise, piper, save_sound
from mmec.correction.corrector import Corrector
from mmec.correction.meaning import Act
from mmec.correction.settings import CorrectionSettings
from mmec.geometry import Array
from mmec.media.settings import SourceSettings
from mmec.media.sources import frames, save_picture
from mmec.msg import DialogState, Utterance
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.runtime.settings import RuntimeSettings
from mmec.voice import RATE_HZ
from mmec.voice.activity import CHUNK
from mmec.voice.listener import Listener
from mmec.voice.settings import VoiceSettings
from mmec.voice.whisper import Whisper

CORRECTIONS = (
    "no, that one",
    "not that, this one here",
    "that is wrong, I mean this",
    "no, the one I am pointing at",
    "sorry, I meant the other one",
    "you picked the wrong thing",
    "no, look where I am pointing",
    "I was talking about this one",
    "not the green one, the yellow one",
    "no, the small one on the shelf",
    "wait, it is over here",
    "that is not it, take this",
    "no, the one next to the bottle",
    "actually I wanted that one",
    "wrong object, it is on the left",
)
NAMES = ("Forky", "Wobbles", "Kiki", "Bolo", "Snorlax", "Mr Tibbs")
_SNR_DB = 20.0
_NOISE_S = 100


def recognition(runtime: RuntimeSettings) -> dict[str, int]:
    """Four voices in a room with an echo, and noise 10 or 20 dB below the speech."""
    whisper = Whisper(VoiceSettings().whisper_model, runtime)
    corrector = Corrector(CorrectionSettings(), runtime)
    voices = [espeak(), espeak("en-gb+f3")]
    voices += map(piper, ("en_US-ljspeech-medium", "en_US-john-medium"))
    random, noises = np.random.default_rng(0), cycle(NOISES)
    counts: Counter[str] = Counter()
    for number, voice in enumerate(voices):
        for index, text in enumerate(CORRECTIONS):
            snr_db = (10, 20)[(number + index) % 2]
            heard = _hear(whisper, in_room(voice(text), next(noises), snr_db, random), NAMES)
            # A pause may split off a "no", which the dialog lets pass. A command would end it all.
            acts = [corrector.understand("bring me the cup", h, strays=True).act for h in heard]
            taken = acts[-1:] == [Act.CORRECTION] and Act.COMMAND not in acts
            counts[f"{snr_db} dB: corrections"] += 1
            counts[f"{snr_db} dB: word for word"] += _words(" ".join(heard)) == _words(text)
            counts[f"{snr_db} dB: taken as a correction"] += taken
        for name in NAMES[number % 2 :: 2]:
            sound = in_room(voice(f"bring me {name}"), next(noises), _SNR_DB, random)
            counts["names"] += 1
            for key, known in ("names right if unknown", ()), ("names right if learned", NAMES):
                counts[key] += _words(name) in _words(" ".join(_hear(whisper, sound, known)))
        next(noises)
    for kind in NOISES:
        for level in 0.0, 0.003, 0.03, 0.2:
            counts["seconds of noise"] += _NOISE_S
            sound = level * noise(kind, _NOISE_S * RATE_HZ, random)
            counts["utterances in noise"] += len(_hear(whisper, sound, NAMES))
    return dict(counts)


def latencies(repeats: int = 5) -> dict[str, list[float]]:
    """Seconds from the end of a spoken correction to its transcript, and to the robot's question.

    The whole graph runs on a picture of the demo's gesture, with no head.
    """
    voice, random = piper("en_US-john-medium"), np.random.default_rng(0)
    sounds: list[Array] = []
    ends_s = []
    for text in CORRECTIONS[:repeats]:
        for line in "bring me the toy", text:
            spoken = in_room(voice(line), "fan", _SNR_DB, random)
            sounds += [spoken, 0.005 * noise("fan", RATE_HZ, random)]
        ends_s.append(sum(map(len, sounds)) / RATE_HZ - 2)
    with TemporaryDirectory() as name:
        picture, track, file = (Path(name, each) for each in ("a.png", "a.wav", "a.yaml"))
        save_picture(picture, next(islice(frames(SourceSettings().path), 39, None)).image)
        save_sound(track, np.concatenate(sounds))
        file.write_text(json.dumps({"voice": {"ros__parameters": {"speaker": ""}}}))
        arguments = {"source": picture, "microphone": track, "params_file": file, "voice": True}
        with observed(private_graph({k: str(v) for k, v in arguments.items()})) as observer:
            observer.record(Utterance, "utterance_stamped")
            observer.wait_until_listening()
            began_s = observer.log[-1][0]
            observer.spin(ends_s[-1] + 3)
    events = {
        "transcript": [t for t, _, m in observer.log if isinstance(m, Utterance) and m.is_final],
        "question": [t for t, _, m in observer.log if isinstance(m, DialogState) and m.id],
    }
    return {
        event: [
            min((t - began_s - end_s for t in times if 0 < t - began_s - end_s < 3), default=np.inf)
            for end_s in ends_s
        ]
        for event, times in events.items()
    }


def _hear(whisper: Whisper, sound: Array, names: Sequence[str]) -> list[str]:
    listener = Listener(VoiceSettings(), lambda samples: whisper.transcribe(samples, names))
    chunks = sound[: len(sound) // CHUNK * CHUNK].reshape(-1, CHUNK)
    return [each.text for each in listener.hear_all(chunks)]


def _words(text: str) -> str:
    text = text.lower().replace("'s", " is").replace("'m", " am")
    return " ".join(re.findall(r"\w+", text))


if __name__ == "__main__":
    print(latencies() if sys.argv[1:] == ["latency"] else recognition(RuntimeSettings()))
