"""`mmec ground`: the object that an expression refers to."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mmec.cli import options
from mmec.errors import InputError
from mmec.jsonl import read_file
from mmec.media.sources import save_picture
from mmec.media.stream import Excerpt
from mmec.memory.store import Store, user_store
from mmec.pipeline.files import Files
from mmec.reference import step_panels
from mmec.reference.grounding import Grounding
from mmec.reference.reasoning.oracle import Scene
from mmec.reference.request import Request


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a photo, video or bag, or a scene as .json")
    add("expression", nargs="?", metavar="EXPRESSION", help='such as "the cup left of this"')
    add("--image-topic", metavar="TOPIC", help="the camera, if a bag has several")
    add("--picture", type=Path, metavar="FILE", help="draw each step's probabilities here")
    options.add_batch(parser)
    options.add_json(parser)
    options.add_settings(parser)


def run(args: Namespace) -> int:
    if (
        (args.file, args.picture) != (None, None)
        if args.batch
        else not (args.expression or "").strip()
    ):
        raise InputError("Give either FILE and EXPRESSION, or --batch.")
    preset, runtime = options.settings(args)
    files = Files(Store(user_store(preset.reference.store)), runtime, preset.reference, preset)

    def ground(request: Request) -> Grounding:
        path = options.requested_file(request.file or "", args.batch)
        scene = read_file(path, Scene) if path.suffix.lower() == ".json" else request.scene
        if scene:
            grounding = files.grounder.in_scene(request.expression, scene)
            if args.picture:
                save_picture(args.picture, step_panels.of_scene(grounding, scene))
            return grounding
        excerpt = Excerpt(image_topic=request.image_topic or args.image_topic)
        grounding, sight = files.ground(path, request.expression, excerpt)
        if args.picture:
            save_picture(args.picture, step_panels.of_picture(grounding, sight))
        return grounding

    if args.batch:
        return options.run_batch(args.batch, Request, lambda request: ground(request).as_json())
    grounding = ground(Request.model_construct(expression=args.expression, file=args.file))
    if args.json:
        options.print_json(grounding.as_json())
    else:
        print(grounding.as_text())
    return 0
