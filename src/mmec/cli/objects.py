"""`mmec objects`: the objects that the robot has learned."""

import math
import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mmec.cli import options
from mmec.errors import InputError
from mmec.geometry import Box
from mmec.memory.exchange import export_objects, import_objects
from mmec.memory.store import Store, user_store
from mmec.pipeline.files import Files
from mmec.reference.settings import ReferenceSettings


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    for act, summary, arguments in [
        (_add, "learn the boxed object, or else the photo's main one", ["name", "file"]),
        (_list, "list the learned names", []),
        (_forget, "erase a name, and the crops that only it used", ["name"]),
        (_undo, "take back the last lesson", []),
        (_export, "write all objects to a file", ["file"]),
        (_import, "add the objects of an exported file", ["file"]),
    ]:
        action = actions.add_parser(act.__name__[1:], help=summary, description=summary)
        for name in arguments:
            action.add_argument(name, metavar=name.upper(), type=Path if name == "file" else str)
        if act is _add:
            action.add_argument("--box", type=float, nargs=4, metavar=("X1", "Y1", "X2", "Y2"))
        options.add_json(action)
        options.add_device(action)
        action.set_defaults(act=act)


def run(args: Namespace) -> int:
    store = Store(user_store())
    if not store.path and args.act in (_add, _import):
        raise InputError("MMEC_STORE is 'temporary', so nothing would be kept. Name a file.")
    result, text = args.act(Files(store, options.runtime(args), ReferenceSettings()), args)
    if args.act is _export and _is_standard_output(args.file):
        return 0
    if args.json:
        options.print_json(result)
    else:
        print(text)
    return 0


def _is_standard_output(path: Path) -> bool:
    """Then the export is all that may be printed."""
    return path.exists() and os.path.samestat(path.stat(), os.fstat(1))


def _add(files: Files, args: Namespace) -> tuple[Any, str]:
    if not all(map(math.isfinite, args.box or ())):
        raise InputError(f"--box takes four finite numbers, not {args.box}.")
    box = list(files.teach(args.name, args.file, args.box and Box(*args.box)).rounded())
    return {"name": args.name, "box": box}, f"Learned {args.name}, at {box}."


def _list(files: Files, args: Namespace) -> tuple[Any, str]:
    entries = files.memory.entries()
    lines = [f"{each.objects:7} {each.views:5} {each.refused:7}  {each.name}" for each in entries]
    table = "\n".join(["objects views refused  name", *lines])
    return {"objects": list(map(asdict, entries))}, table if entries else "Nothing is learned yet."


def _forget(files: Files, args: Namespace) -> tuple[Any, str]:
    if not files.memory.forget(args.name):
        raise InputError(f"No object is called '{args.name}'. `mmec objects list` gives the names.")
    return {"forgotten": args.name}, f"Forgot {args.name}."


def _undo(files: Files, args: Namespace) -> tuple[Any, str]:
    if not (name := files.memory.undo()):
        raise InputError("There is no lesson to take back. `mmec objects forget` erases a name.")
    return {"undone": name}, f"Took back the last lesson, about {name}."


def _export(files: Files, args: Namespace) -> tuple[Any, str]:
    count = export_objects(files.memory.store, args.file)
    return {"exported": count}, f"Objects written to {args.file}: {count}."


def _import(files: Files, args: Namespace) -> tuple[Any, str]:
    count = import_objects(files.memory, args.file)
    return {"imported": count}, f"Objects read from {args.file}: {count}."
