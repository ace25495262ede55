"""`mmec doctor`: check a set-up, and say how to fix what is wrong. It never lights the beam."""

from argparse import ArgumentParser, Namespace
from textwrap import fill

from mmec.cli import options
from mmec.cli.checks import examine
from mmec.cli.run import add_launch_arguments, launch_arguments


def configure(parser: ArgumentParser) -> None:
    add_launch_arguments(
        parser, "as for `mmec run`. Only what these need can fail; the rest gets a note"
    )
    options.add_json(parser)


def run(args: Namespace) -> int:
    findings = []
    for each in examine(launch_arguments(args.arguments)):
        findings.append(each)
        if not args.json:
            line = f"{each.status:<5} {each.check:<12}{each.text}"
            print(fill(line, 100, subsequent_indent=" " * 18, break_on_hyphens=False), flush=True)
    if args.json:
        options.print_json([each._asdict() for each in findings])
    return int(any(each.status == "FAIL" for each in findings))
