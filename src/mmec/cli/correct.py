"""`mmec correct`: one correction on a photo, video or bag."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mmec.cli import options
from mmec.drawing import draw
from mmec.errors import InputError
from mmec.media.sources import frames, save_picture
from mmec.media.stream import Excerpt
from mmec.pipeline.messages import rounded
from mmec.pipeline.pipeline import Pipeline, Result


class Request(BaseModel):
    file: str
    u1: str | None = None
    u2: str | None = None
    image_topic: str | None = None


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a photo, video or bag")
    parser.add_argument("u1", nargs="?", metavar="U1", help="the command; default: the bag's")
    parser.add_argument("u2", nargs="?", metavar="U2", help="the correction; default: the bag's")
    parser.add_argument("--image-topic", metavar="TOPIC", help="the camera, if a bag has several")
    parser.add_argument("--picture", type=Path, metavar="FILE", help="draw ray and candidates here")
    options.add_batch(parser)
    options.add_json(parser)
    options.add_settings(parser)


def run(args: Namespace) -> int:
    pipeline = Pipeline(*options.settings(args))

    def correct(request: Request) -> Result:
        path = options.requested_file(request.file, args.batch)
        excerpt = Excerpt(image_topic=request.image_topic or args.image_topic)
        return pipeline.correct(path, request.u1, request.u2, excerpt)

    if (args.batch is None) == (args.file is None):
        raise InputError("Give either FILE or --batch.")
    if args.batch:
        return options.run_batch(args.batch, Request, lambda each: _plain(correct(each)))
    if args.u1 is not None and args.u2 is None:
        raise InputError("Give both U1 and U2, or neither.")
    result = correct(Request.model_construct(file=args.file, u1=args.u1, u2=args.u2))
    if args.picture:
        _save(result, args)
    if args.json:
        options.print_json(_plain(result))
    else:
        print(_text(result))
    return 0


def _plain(result: Result) -> dict[str, Any]:
    return {
        "correction": result.label is not None,
        "label": result.label,
        "pointing": result.pointing,
        "candidates": [
            {"box": each.box.rounded(), "score": round(each.score, 4)}
            | ({} if each.point is None else {"point": rounded(each.point)})
            for each in result.candidates
        ],
    }


def _text(result: Result) -> str:
    if result.label is None:
        return "No correction."
    lines = [
        f"{number}. {each.score:.2f} at {list(each.box.rounded())}"
        for number, each in enumerate(result.candidates, 1)
    ]
    return "\n".join([f"Correction of: {result.label}", *(lines or ["Nothing is pointed at."])])


def _save(result: Result, args: Namespace) -> None:
    if result.samples:
        frame, gesture = result.samples[0].frame, result.samples[0].gesture
        boxes = [frame.mount.view_box(each.box) for each in result.candidates]
        save_picture(args.picture, draw(frame.image, gesture, boxes, chosen=0))
    else:
        first = next(frames(Path(args.file).expanduser(), Excerpt(image_topic=args.image_topic)))
        save_picture(args.picture, first.image)
