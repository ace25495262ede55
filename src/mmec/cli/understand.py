"""`mmec understand`: what an utterance means, from text alone."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pydantic import BaseModel

from mmec.cli import options
from mmec.errors import InputError
from mmec.pipeline.pipeline import Pipeline


class Request(BaseModel):
    u1: str | None = None
    u2: str
    confirming: bool = False


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("u1", nargs="?", metavar="U1", help="the command before; may be left out")
    parser.add_argument("u2", nargs="?", metavar="U2", help="the utterance")
    parser.add_argument("--confirming", action="store_true", help='the robot has asked "This one?"')
    options.add_batch(parser)
    options.add_json(parser)
    options.add_device(parser)


def run(args: Namespace) -> int:
    pipeline = Pipeline(runtime=options.runtime(args))

    def answer(request: Request) -> dict[str, Any]:
        meaning = pipeline.corrector.understand(request.u1 or None, request.u2, request.confirming)
        return {"act": meaning.act.value, "label": meaning.label}

    if (args.batch is None) == (args.u1 is None):
        raise InputError("Give either utterances or --batch.")
    if args.batch:
        return options.run_batch(args.batch, Request, answer)
    u1, u2 = (None, args.u1) if args.u2 is None else (args.u1, args.u2)
    result = answer(Request.model_construct(u1=u1, u2=u2, confirming=args.confirming))
    if args.json:
        options.print_json(result)
    else:
        print(": ".join(filter(None, result.values())))
    return 0
