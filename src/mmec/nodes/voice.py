"""The `voice` node: sound in, utterances out; and it speaks the robot's lines."""

import threading
import time
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue

from std_msgs.msg import String

from mmec.errors import InputError
from mmec.geometry import Array
from mmec.msg import DialogState, Utterance
from mmec.nodes.adapters.learned_objects import LearnedObjects
from mmec.nodes.common.base import LATCHED, ModelNode, run
from mmec.nodes.common.convert import time_message
from mmec.nodes.common.health import health
from mmec.nodes.common.parameters import declare
from mmec.runtime.settings import RuntimeSettings
from mmec.voice.devices import Speaker, read_microphone
from mmec.voice.listener import CHUNK_S, Listener
from mmec.voice.settings import VoiceSettings
from mmec.voice.track import read_track
from mmec.voice.whisper import Whisper

_RETRY_S = 2.0
_TURN_S = 3.0  # The longest that the robot waits for the person to finish.


class VoiceNode(ModelNode):
    """Recording, recognising and speaking each have a thread, so that none holds up another."""

    def __init__(self) -> None:
        super().__init__("voice")
        self._settings = declare(self, VoiceSettings)
        self._runtime = declare(self, RuntimeSettings)
        self._speaker = Speaker(self._settings.speaker)
        self._listener: Listener | None = None
        self._listening = threading.Event()
        self._working = threading.Lock()
        self._faults: dict[str, str] = {}
        self._chunks: SimpleQueue[tuple[Array | None, float, str]] = SimpleQueue()
        self._lines: SimpleQueue[str] = SimpleQueue()
        self._line = ""
        self._learned = LearnedObjects(self)
        self.create_subscription(String, "speech", lambda line: self._lines.put(line.data), 50)
        self.create_subscription(DialogState, "dialog/state", self._on_state, LATCHED)
        self._report("speaker", self._speaker.fault)
        for work in self._record, self._recognise, self._speak:
            threading.Thread(target=work, daemon=True).start()

    def load(self) -> None:
        whisper = Whisper(self._settings.whisper_model, self._runtime)
        vocabulary = [name.strip() for name in self._settings.vocabulary.split(",") if name.strip()]

        def transcribe(sound: Array) -> str:
            began_s = time.monotonic()
            text = whisper.transcribe(sound, [*vocabulary, *self._learned.by_name])
            health(self).count("transcripts", began_s)
            return text

        listener = Listener(self._settings, transcribe)
        self._utterances = self.create_publisher(Utterance, "utterance_stamped", 50)
        self._listener = listener

    def unload(self) -> None:
        with self._working:
            self._listener = None
            self.destroy_publisher(self._utterances)

    def _on_state(self, state: DialogState) -> None:
        if state.state != DialogState.STARTING:
            self._listening.set()

    def _record(self) -> None:
        if file := self._settings.recording:
            self._submit(self._play(file))
            return
        while True:
            try:
                self._submit(read_microphone(self._settings.microphone or "default"), live=True)
            except InputError as error:
                self._report("microphone", str(error))
                time.sleep(_RETRY_S)

    def _play(self, file: Path) -> Iterator[Array]:
        """Like the camera's recordings, it starts when the graph listens."""
        began_s = None
        for index, chunk in enumerate(read_track(file), 1):
            self._listening.wait()
            began_s = began_s or time.monotonic()
            time.sleep(max(began_s + index * CHUNK_S - time.monotonic(), 0))
            yield chunk

    def _submit(self, chunks: Iterator[Array], live: bool = False) -> None:
        """A `live` microphone hears the robot too."""
        try:
            for chunk in chunks:
                self._report("microphone", "")
                line = self._line if live and self._speaker.audible else ""
                self._chunks.put((chunk, self.get_clock().now().nanoseconds / 1e9, line))
        finally:
            self._chunks.put((None, self.get_clock().now().nanoseconds / 1e9, ""))

    def _recognise(self) -> None:
        while True:
            chunk, heard_s, line = self._chunks.get()
            with self._working:
                if not (listener := self._listener):
                    continue
                # Partial transcripts are for a node that has time to spare.
                early = self._chunks.qsize() < 4
                heard = listener.flush() if chunk is None else listener.hear(chunk, early, line)
                for each in heard:
                    message = Utterance(text=each.text, is_final=each.final)
                    spoken_s = heard_s - (listener.now_s - each.spoken_s)
                    message.header.stamp = time_message(max(spoken_s, 0.0))
                    self._utterances.publish(message)

    def _speak(self) -> None:
        while True:
            line = self._lines.get()
            deadline_s = time.monotonic() + _TURN_S
            while getattr(self._listener, "speaking", False) and time.monotonic() < deadline_s:
                time.sleep(CHUNK_S)
            try:
                if self._listener:
                    self._line = line
                    self._speaker.say(line)
                self._report("speaker", self._speaker.fault)
            except InputError as error:
                self._report("speaker", str(error))

    def _report(self, device: str, fault: str) -> None:
        if fault and fault != self._faults.get(device):
            self.get_logger().warning(fault)
        self._faults[device] = fault
        health(self).fault(device, fault)


def main() -> None:
    run(lambda: VoiceNode().start())


if __name__ == "__main__":
    main()
