"""`mmec demo`: the first paper's figure 1, through the whole graph on the bundled bag."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from sensor_msgs.msg import Image

from mmec.cli import options
from mmec.errors import MmecError
from mmec.media.encodings import decode_image
from mmec.media.sources import save_picture
from mmec.msg import Reference
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.convert import roi_box

_SPEAKERS = {"utterance": "person", "speech": "robot"}
_TIMEOUT_S = 120.0
_LINES = 4  # in the bag


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--picture",
        type=Path,
        default=Path("mmec_demo.png"),
        metavar="FILE",
        help="where to draw the ray, the candidates and the choice (default: %(default)s)",
    )
    options.add_json(parser)
    options.add_device(parser)


def run(args: Namespace) -> int:
    out = sys.stderr if args.json else sys.stdout

    def narrate(topic: str, message: Any) -> None:
        if topic in _SPEAKERS:
            print(f"{_SPEAKERS[topic]:>7}: {message.data}", file=out, flush=True)
        elif topic == "reference":
            print(f"{'':9}(finds it at {list(roi_box(message.roi))})", file=out, flush=True)

    print("Starting the graph. The first run downloads and compiles the models.", file=sys.stderr)
    with observed(private_graph({"device": args.device})) as observer:
        observer.on_message = narrate
        observer.record(Image, "debug_image", 1)
        observer.record(Reference, "reference")
        observer.wait_until_listening()
        if not observer.spin(_TIMEOUT_S, lambda: observer.messages("correction")):
            raise MmecError("No correction was published.")
        picture, earlier = observer.messages("debug_image")[-1], len(observer.messages("reference"))
        observer.spin(
            _TIMEOUT_S, lambda: observer.state.heard >= _LINES and not observer.state.busy
        )
    again = [list(roi_box(each.roi)) for each in observer.messages("reference")[earlier:]]
    correction = observer.messages("correction")[0]
    save_picture(args.picture, decode_image(picture))
    result = {
        "label": correction.label,
        "box": list(roi_box(correction.roi)),
        "confidence": round(correction.confidence, 2),
        "tries": correction.tries,
        "found_again": again[0] if again else None,
        "picture": str(args.picture),
    }
    if args.json:
        options.print_json(result)
    else:
        print("\n/correction", *(f"  {key}: {value}" for key, value in result.items()), sep="\n")
    return 0
