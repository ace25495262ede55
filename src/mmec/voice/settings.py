"""The voice node's parameters."""

from dataclasses import dataclass
from pathlib import Path

from mmec.runtime.pretrained import WHISPER
from mmec.settings import Settings, setting


@dataclass(frozen=True)
class VoiceSwitch(Settings):
    """What the dialog needs to know of the voice."""

    voice: bool = setting(False, "The `voice` node runs, and the dialog waits for it to start.")


@dataclass(frozen=True)
class VoiceSettings(VoiceSwitch):
    microphone: str = setting(
        "",
        "An ALSA device from `arecord -L`, or the path of a sound or video file. Empty: the sound "
        "track of a video `source` that has one, else `default`.",
    )
    video: str = setting(
        "", "The file whose sound track an empty `microphone` takes; `source` sets it."
    )
    speaker: str = setting(
        "espeak-ng -v en-us",
        "A command that speaks its standard input, and ends when it has. Empty: stay silent.",
    )
    whisper_model: str = setting(
        WHISPER, "An English-only Whisper: its name on the hub, or a folder."
    )
    vocabulary: str = setting("", "Names to expect, besides the learned ones, between commas.")
    pause_s: float = setting(0.55, "The silence that ends an utterance.", within=(0.25, 3.0))
    speech_threshold: float = setting(
        0.5, "The least chance of speech that starts an utterance.", within=(0.2, 0.95)
    )

    @property
    def recording(self) -> Path | None:
        """The file that stands in for a microphone. An ALSA name has a colon, or no suffix."""
        if self.video and not self.microphone:
            from mmec.voice.track import has_track  # The launch file's Python lacks its libraries.

            return Path(self.video) if has_track(Path(self.video)) else None
        path = Path(self.microphone).expanduser()
        return path if path.is_file() or (path.suffix and ":" not in path.name) else None
