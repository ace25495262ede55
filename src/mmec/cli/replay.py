"""`mmec replay`: a whole conversation on a photo, video or bag, without ROS."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mmec.cli import options
from mmec.media.stream import Excerpt
from mmec.pipeline.messages import Message
from mmec.pipeline.pipeline import Pipeline


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a photo, video or bag")
    add(
        "--say",
        action="append",
        default=[],
        metavar="TEXT",
        help="said once the robot has dealt with the one before; default: the recording's words",
    )
    add("--image-topic", metavar="TOPIC", help="the camera, if a bag has several")
    options.add_settings(parser)
    options.add_json(parser)


def run(args: Namespace) -> int:
    pipeline, excerpt = Pipeline(*options.settings(args)), Excerpt(image_topic=args.image_topic)
    for message in pipeline.replay(args.file.expanduser(), args.say, excerpt):
        if not args.json:
            print(f"{message['t']:7.2f}  {message['topic']:13} {_text(message)}")
        elif message["topic"] != "utterance":  # The graph only listens to those.
            options.print_json(message)
    return 0


def _text(message: Message) -> str:
    words = [message.get(key) for key in ("text", "state", "label", "phrase")]
    places = [f"{key} {message[key]}" for key in ("box", "pixel", "point") if key in message]
    return " ".join(filter(None, [*words, *places]))
