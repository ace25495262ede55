"""One training run, from the data to the weights and their report."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save
from transformers.utils import logging

from mmec.correction.evidence import Evidence
from mmec.correction.inputs import caption
from mmec.correction.prompt import Prompter
from mmec.correction.settings import CorrectionSettings
from mmec.correction.vlt5 import VLT5, learned_part, trained_model
from mmec.correction.weights import FORMAT, SHIPPED, checked_weights
from mmec.errors import InputError
from mmec.regions.siglip import RegionEncoder, TextEncoder
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import uses_cuda
from mmec.runtime.settings import RuntimeSettings
from mmec.training.batches import Batches
from mmec.training.corpora import human_rules
from mmec.training.crops import load_photos
from mmec.training.grammar import Grammar
from mmec.training.phrases import Phrases
from mmec.training.scenes import Scenes
from mmec.training.settings import TrainingSettings
from mmec.training.trainer import fit, fit_evidence
from mmec.training.validation import Validator


class Run:
    """Everything is kept in `folder`. SigLIP's vectors are computed when a run is first made."""

    def __init__(
        self,
        folder: Path,
        language: Path,
        labels: Sequence[Path],
        models: CorrectionSettings,
        runtime: RuntimeSettings,
    ) -> None:
        logging.set_verbosity_error()
        self.weights = folder / SHIPPED.name
        self._folder, self._language, self._models = folder, language, models
        self._device = "cuda" if uses_cuda(runtime.device) else "cpu"
        self._grammar = Grammar(human_rules(language, held_out=False))
        features = folder / "features" / Path(models.feature_model).name
        try:
            features.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot train into '{folder}': {error}") from error
        regions = cache(lambda: RegionEncoder(runtime, models.feature_model))
        self._photos = [photo for file in labels for photo in load_photos(file, features, regions)]
        self._phrases = Phrases(
            self._grammar,
            self._photos,
            features / "phrases.npz",
            lambda: TextEncoder(runtime, models.feature_model),
        )
        self._backbone = model_folder(models.backbone)
        self._prompter = Prompter(self._backbone)

    def train(self, settings: TrainingSettings, checkpoint_steps: int, tune: bool) -> None:
        """With `tune`, training starts from the weights that the run's `models` name."""
        photos = [photo for photo in self._photos if not photo.held_out]
        scenes = Scenes(photos, self._phrases, self._grammar)
        torch.manual_seed(settings.seed)
        evidence = Evidence(torch.tensor(self._phrases.matrix(self._phrases.things)))
        model = VLT5(self._backbone, evidence, settings.dropout)
        pieces = 1 if self._device == "cuda" else 4
        batches = Batches(self._grammar, scenes, self._prompter, settings, pieces)
        checkpoint = self._folder / "checkpoint.pt"
        if not checkpoint.exists():
            if tune:
                model.restore(learned_part(load_file(checked_weights(self._models))))
            fit_evidence(evidence, batches, settings.evidence_steps)
        fit(model.to(self._device), batches, settings, checkpoint, checkpoint_steps)
        common = self._phrases.common
        metadata = {
            "format": FORMAT,
            "backbone": self._models.backbone,
            "feature_model": self._models.feature_model,
            "training": json.dumps(asdict(settings)),
            "captions": json.dumps([caption(phrase) for phrase in common]),
        }
        trained = {name: value.half().cpu() for name, value in model.trained_part().items()}
        trained["phrasebook"] = torch.tensor(self._phrases.matrix(common)).half()
        self.weights.write_bytes(save(trained, metadata))

    def validate(self, count: int) -> dict[str, Any]:
        """Measure the saved weights; write `report.json` and `misses.jsonl`."""
        model = trained_model(self._backbone, str(self.weights)).to(self._device)
        validator = Validator(model, self._prompter, count)
        unseen = Grammar(human_rules(self._language, held_out=True), held_out=True)
        report = {
            "held_out_templates": validator.templates(unseen),
            "human_text": validator.human_text(unseen, self._language),
        }
        if photos := [photo for photo in self._photos if photo.held_out]:
            scenes = Scenes(photos, self._phrases, self._grammar, guessed=False)
            report["names"] = validator.names(scenes)
            report["ties"] = validator.ties(scenes, self._phrases, self._grammar)
        (self._folder / "report.json").write_text(json.dumps(report, indent=2) + "\n")
        misses = "".join(json.dumps(miss) + "\n" for miss in validator.misses)
        (self._folder / "misses.jsonl").write_text(misses)
        return report
