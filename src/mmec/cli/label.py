"""`mmec label`: label recordings, and mend their labels, in the browser."""

import signal
from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from pathlib import Path

from mmec.cli.options import add_device, runtime
from mmec.evaluation.labeller.catalogue import Catalogue
from mmec.evaluation.labeller.outliner import Outliner
from mmec.evaluation.labeller.server import Labeller, serve


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, help="a folder of recordings, a case file, or a photo, video or bag")
    add(
        "--cases",
        type=Path,
        metavar="FILE",
        help="where to save (default: cases.jsonl beside them)",
    )
    add("--port", type=int, default=8781, help="0 takes a free one (default: 8781)")
    add_device(parser)


def run(args: Namespace) -> int:
    catalogue = Catalogue(args.path, args.cases)
    site = serve(Labeller(catalogue, Outliner(runtime(args))), args.port)
    with closing(site), suppress(KeyboardInterrupt):
        print(f"Open {site.url}\nCases are saved in {catalogue.file}. Ctrl-C ends.", flush=True)
        signal.pause()
    return 0
