"""ROS4HRI's `LiveSpeech`, where `hri_msgs` is installed."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from rclpy.subscription import Subscription

from mmec.msg import Utterance

_VOICES = "/humans/voices"
_ANONYMOUS = "anonymous_speaker"  # The voice of a recogniser that tells no speakers apart.


def listen_to_voices(node: Node, hear: Callable[[Utterance], None]) -> None:
    if not find_spec("hri_msgs"):
        return
    types = import_module("hri_msgs.msg")
    voices: dict[str, Subscription] = {}

    def on_speech(speech: Any) -> None:
        if text := speech.final or speech.incremental:
            hear(Utterance(header=speech.header, text=text, is_final=bool(speech.final)))

    def on_tracked(tracked: Any) -> None:
        # An id becomes part of a topic's name.
        ids = {
            _ANONYMOUS,
            *(each for each in tracked.ids if each.isidentifier() and each.isascii()),
        }
        for gone in voices.keys() - ids:
            node.destroy_subscription(voices.pop(gone))
        for new in ids - voices.keys():
            topic = f"{_VOICES}/{new}/speech"
            voices[new] = node.create_subscription(types.LiveSpeech, topic, on_speech, 10)

    on_tracked(types.IdsList())
    node.create_subscription(types.IdsList, f"{_VOICES}/tracked", on_tracked, 10)
