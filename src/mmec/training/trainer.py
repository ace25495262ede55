"""The optimiser's loop. A run that is stopped goes on from its last checkpoint."""

import math
import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils import clip_grad_norm_
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from mmec.correction.evidence import Evidence
from mmec.correction.inputs import RIVAL_MARK
from mmec.correction.vlt5 import VLT5
from mmec.errors import SettingError
from mmec.training.batches import IGNORED, Batch, Batches
from mmec.training.dialogues import RIVAL_SHARE
from mmec.training.settings import TrainingSettings

_WARM_UP_STEPS = 30
_DECAY_SHARE = 0.4
_SHOWN_STEPS = 20
_EVIDENCE_RATE = 1e-2
_RIVAL_LOG_ODDS = math.log(RIVAL_SHARE / (1 - RIVAL_SHARE))


def fit_evidence(evidence: Evidence, batches: Batches, steps: int) -> None:
    """Train `evidence` on the CPU, without T5."""
    optimiser = torch.optim.AdamW(evidence.parameters(), weight_decay=0.05)
    loader = _loader(batches.scenes, range(steps))
    for step, batch in enumerate(tqdm(loader, "Weighing evidence", mininterval=2)):
        optimiser.param_groups[0]["lr"] = _EVIDENCE_RATE * _schedule(step, steps, 1.0)
        _, _, marks, *vectors = batch.inputs
        weighed, rivals = evidence(*vectors), marks == RIVAL_MARK
        meant = rivals.gather(1, batch.pointers[:, :1].clamp(min=0))[:, 0].float()
        which = binary_cross_entropy_with_logits(
            weighed.rival + _RIVAL_LOG_ODDS, meant, rivals.any(1).float()
        )
        (cross_entropy(weighed.regions, batch.regions) + which).backward()
        optimiser.step()
        optimiser.zero_grad()


def fit(
    model: VLT5, batches: Batches, settings: TrainingSettings, checkpoint: Path, every: int
) -> None:
    """Train `model` where it is, and write `checkpoint` after each `every` steps."""
    device = model.queries.device
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    steps = range(_resume(model, optimiser, settings, checkpoint), settings.steps)
    loader = _loader(batches.step, steps)
    progress = tqdm(loader, "Training", settings.steps, initial=steps.start, mininterval=2)
    bfloat16 = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    recent = torch.zeros(3, device=device)
    model.train()
    for step, batch in zip(steps, progress, strict=True):
        torch.manual_seed(settings.seed * 2**31 + step)  # Dropout, the same after a resume.
        optimiser.param_groups[0]["lr"] = settings.learning_rate * _schedule(step, settings.steps)
        for piece in batch:
            with torch.autocast(device.type, torch.bfloat16, bfloat16):
                losses = _losses(model, piece, device)
            (losses.sum() / settings.batch).backward()
            recent += losses.detach()
        clip_grad_norm_(trained, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if (step + 1) % _SHOWN_STEPS == 0:
            means = (recent / (_SHOWN_STEPS * settings.batch)).tolist()
            progress.set_postfix(dict(zip(("act", "spans", "region"), means, strict=True)), False)
            recent.zero_()
        if (step + 1) % every == 0 or step + 1 == settings.steps:
            state = {"model": model.trained_part(), "optimiser": optimiser.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"step": step + 1, "settings": asdict(settings)}, partial)
            partial.replace(checkpoint)
    model.eval()


def _loader(make: Callable[[Any], Any], steps: range) -> DataLoader[Any]:
    """`make` of each step, in worker processes where there are cores to spare."""
    workers = min(12, max(0, (os.cpu_count() or 1) - 4))
    return DataLoader(cast(Dataset[int], steps), None, collate_fn=make, num_workers=workers)


def _losses(model: VLT5, batch: Batch, device: torch.device) -> Tensor:
    """The losses of acts, spans and regions, each summed over the examples."""
    acts, pointers, regions = model(*(x.to(device) for x in batch.inputs))
    spans, rivals = (
        cross_entropy(pointers.mT, ends.to(device), ignore_index=IGNORED, reduction="sum")
        for ends in (batch.pointers, batch.rivals)
    )
    return torch.stack(
        [
            # Smoothing keeps the model from being certain of wording that it has never seen.
            cross_entropy(acts, batch.acts.to(device), label_smoothing=0.01, reduction="sum"),
            spans.lerp(rivals, RIVAL_SHARE) / 2,
            cross_entropy(regions, batch.regions.to(device), reduction="sum"),
        ]
    )


def _schedule(step: int, steps: int, decay_share: float = _DECAY_SHARE) -> float:
    return min(1.0, (step + 1) / _WARM_UP_STEPS, (steps - step) / (decay_share * steps))


def _resume(
    model: VLT5, optimiser: torch.optim.Optimizer, settings: TrainingSettings, checkpoint: Path
) -> int:
    if not checkpoint.exists():
        return 0
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    if state["settings"] != asdict(settings):
        raise SettingError(
            f"'{checkpoint}' is from a run with {state['settings']}. "
            "Repeat those settings to go on, or train into another folder."
        )
    model.restore(state["model"])
    optimiser.load_state_dict(state["optimiser"])
    return int(state["step"])
