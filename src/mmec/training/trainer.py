"""The optimiser's loop. A run that is stopped goes on from its last checkpoint."""

import math
import os
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils import clip_grad_norm_, parametrize
from torch.utils.data import DataLoader
from tqdm import tqdm

from mmec.correction.vlt5 import VLT5
from mmec.errors import SettingError
from mmec.training.batches import IGNORED, Batch, Batches
from mmec.training.settings import TrainingSettings


def fit(
    model: VLT5, batches: Batches, settings: TrainingSettings, checkpoint: Path, every: int
) -> None:
    """Train `model` where it is, and write `checkpoint` after each `every` steps."""
    device = model.vocabulary.device
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    steps = range(_resume(model, optimiser, settings, checkpoint), settings.steps)
    workers = min(14, (os.cpu_count() or 1) - 1) if device.type == "cuda" else 0
    loader = DataLoader(batches, None, sampler=steps, num_workers=workers, pin_memory=workers > 0)
    progress = tqdm(loader, "Training", settings.steps, initial=steps.start, mininterval=2)
    bfloat16 = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    model.train()
    for step, batch in zip(steps, progress, strict=True):
        torch.manual_seed(settings.seed * 2**31 + step)  # Dropout, the same after a resume.
        optimiser.param_groups[0]["lr"] = settings.learning_rate * _schedule(step, settings.steps)
        with parametrize.cached(), torch.autocast(device.type, torch.bfloat16, bfloat16):
            losses = _losses(model, batch, device)
        torch.stack(list(losses.values())).sum().backward()
        clip_grad_norm_(trained, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step % 30 == 0:
            progress.set_postfix({name: loss.item() for name, loss in losses.items()}, False)
        if (step + 1) % every == 0 or step + 1 == settings.steps:
            state = {"model": model.trained_part(), "optimiser": optimiser.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"step": step + 1, "settings": asdict(settings)}, partial)
            partial.replace(checkpoint)
    model.eval()


def _losses(model: VLT5, batch: Batch, device: torch.device) -> dict[str, Tensor]:
    acts, pointers, regions = model(*(x.to(device, non_blocking=True) for x in batch.inputs))
    ends = batch.pointers.to(device).flatten()
    spans = cross_entropy(pointers.flatten(0, 1), ends, ignore_index=IGNORED, reduction="sum")
    return {
        # Smoothing keeps the model from being certain of wording that it has never seen.
        "act": cross_entropy(acts, batch.acts.to(device), label_smoothing=0.01),
        "spans": spans / (2 * len(acts)),
        "region": cross_entropy(regions, batch.regions.to(device)),
    }


def _schedule(step: int, steps: int) -> float:
    warm_up = min(1.0, (step + 1) / math.ceil(0.04 * steps))
    return warm_up * (1 + math.cos(math.pi * step / steps)) / 2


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
