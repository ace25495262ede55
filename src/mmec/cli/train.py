"""`mmec train`: train the correction model, the state machine or the ranker."""

import argparse
import json
from dataclasses import fields
from pathlib import Path

from mmec.cli import options
from mmec.correction.settings import CorrectionSettings
from mmec.errors import SettingError
from mmec.runtime.settings import RuntimeSettings
from mmec.training.settings import TrainingSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("out", type=Path, metavar="OUT", help="the run's folder; a stopped run goes on from it")
    add("--model", choices=["correction", "reference", "ranker"], default="correction")
    add("--cases", type=Path, nargs="+", metavar="CASES.jsonl", help="ranker: fit it to these")
    add("--objects", type=Path, metavar="FOLDER", help="ranker: meshes for the simulated rooms")
    add("--rooms", type=int, default=150, metavar="N", help="ranker: simulated rooms of each kind")
    add("--language", type=Path, help="the folder of human-written sentences")
    add(
        "--photos",
        type=Path,
        nargs="+",
        metavar="LABELS.json",
        help="COCO-format labels, each in the folder of its photos",
    )
    for spec in fields(TrainingSettings):
        add(
            f"--{spec.name.replace('_', '-')}",
            type=type(spec.default),
            default=spec.default,
            help=f"{spec.metadata['description']} Default: %(default)s",
        )
    add(
        "--tune",
        nargs="?",
        const="",
        metavar="WEIGHTS",
        help="start from these weights, or from the shipped ones, and not from plain T5",
    )
    add("--backbone", default=CorrectionSettings.backbone, help="a T5: hub name or folder")
    add("--feature-model", default=CorrectionSettings.feature_model, help="a SigLIP, likewise")
    options.add_device(parser)
    add("--checkpoint-steps", type=int, default=500, help="steps between checkpoints")
    add("--validate", type=int, default=1000, metavar="N", help="examples a measure; 0 for none")
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    if args.model == "ranker":
        return _ranker(args)
    if args.cases:
        raise SettingError("--cases goes with --model ranker.")
    if args.model == "reference":
        from mmec.reference.reasoning.training import run as train_machine

        weights = str(train_machine(args.out, args.seed))
        print(json.dumps({"weights": weights}) if args.json else f"The weights are in {weights}.")
        return 0
    if not (args.language and args.photos):
        raise SettingError("The correction model needs --language and --photos.")
    settings = TrainingSettings(**{s.name: getattr(args, s.name) for s in fields(TrainingSettings)})
    if args.checkpoint_steps < 1 or args.validate < 0:
        raise SettingError("--checkpoint-steps must be at least 1, and --validate at least 0.")
    from mmec.training.run import Run  # Here, so that --help need not wait for torch.

    models = CorrectionSettings(args.backbone, args.tune or "", args.feature_model)
    training = Run(args.out, args.language, args.photos, models, RuntimeSettings(args.device))
    training.train(settings, args.checkpoint_steps, tune=args.tune is not None)
    report = training.validate(args.validate) if args.validate else {}
    if args.json:
        print(json.dumps({"weights": str(training.weights), **report}))
        return 0
    for group, figures in report.items():
        for name, share in figures.items():
            print(f"{group:20} {name:45} {share:7.1%}")
    print(f"The weights are in {training.weights}.")
    return 0


def _ranker(args: argparse.Namespace) -> int:
    from mmec.fitting.eyes import Eyes
    from mmec.fitting.trials import table

    if args.rooms < 2:
        raise SettingError("--rooms must be at least 2.")
    args.out.mkdir(parents=True, exist_ok=True)
    eyes = Eyes(RuntimeSettings(args.device))
    if args.cases:
        from mmec.fitting import from_cases

        weights, report = from_cases.run(args.cases, eyes)
    else:
        from mmec.fitting import from_rooms  # It needs the simulator's libraries.

        weights, report = from_rooms.run(args.out, args.objects, args.rooms, eyes)
    path = args.out / "ranker.json"
    path.write_text(weights.model_dump_json(indent=1) + "\n")
    if args.json:
        print(json.dumps({"weights": str(path), **report}))
        return 0
    print(f"{table(report)}\nThe weights are in {path}.")
    return 0
