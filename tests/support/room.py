"""A room for the real `arecord` to record: a hum, and whatever is played into it."""

import os
import threading
import time
from collections import deque
from contextlib import suppress

import numpy as np

from mmec.voice import RATE_HZ
from mmec.voice.activity import CHUNK


class Room:
    """With `alsa_config` as ALSA_CONFIG_PATH, it is the default device, and the only one."""

    def __init__(self, folder):
        self.alsa_config, self._pipe = folder / "asound.conf", folder / "room.raw"
        os.mkfifo(self._pipe)
        self.alsa_config.write_text(
            f'pcm.default {{ type file; slave.pcm {{ type null }} file "/dev/null"; '
            f'infile "{self._pipe}" }}'
        )
        self._sound = deque()
        self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()

    @property
    def quiet(self):
        return not self._sound

    def play(self, sound):
        self._sound.extend(np.pad(sound, (0, -len(sound) % CHUNK)).reshape(-1, CHUNK))

    def _run(self):
        random, due_s, pipe = np.random.default_rng(0), time.monotonic(), None
        while self._running:
            due_s += CHUNK / RATE_HZ
            time.sleep(max(due_s - time.monotonic(), 0))
            chunk = random.normal(0, 0.002, CHUNK) + (self._sound.popleft() if self._sound else 0)
            with suppress(OSError):  # Nobody is recording.
                pipe = pipe or os.open(self._pipe, os.O_WRONLY | os.O_NONBLOCK)
                os.write(pipe, (chunk.clip(-1, 1) * 32767).astype("<i2").tobytes())
        if pipe:
            os.close(pipe)
