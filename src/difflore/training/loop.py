"""The one training loop: seeded, resumable, on CPU or GPU."""

import copy
import random
import time
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain
from math import isfinite
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

import torch

from difflore.errors import DiffloreError
from difflore.files import replacing
from difflore.progress import Report
from difflore.training.curves import Curve, best_epoch
from difflore.training.recipe import Stage

CHECKPOINT_SECONDS = 120

Validate = Callable[[], dict[str, float]]


@dataclass(frozen=True, slots=True)
class Sample:
    ids: list[int]
    target: Any
    weight: float = 1.0


class Objective(Protocol):
    def __call__(self, batch: list[Sample], device: torch.device) -> torch.Tensor: ...


def pick_device(name: str | None) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise DiffloreError("PyTorch sees no GPU here; train with --device cpu")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def pad(rows: Sequence[list[int]], fill: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Return padded ids and their mask. Few distinct widths let the CPU kernels be reused."""
    width = -(-max(map(len, rows)) // 4) * 4
    ids = torch.tensor([row + [fill] * (width - len(row)) for row in rows], device=device)
    return ids, torch.arange(width, device=device) < torch.tensor(list(map(len, rows)), device=device)[:, None]


def _batches(samples: list[Sample], size: int, rng: random.Random) -> list[list[Sample]]:
    """Shuffle, keeping samples of like length together."""
    samples = rng.sample(samples, len(samples))
    batches = []
    for start in range(0, len(samples), size * 50):
        pool = sorted(samples[start : start + size * 50], key=lambda sample: len(sample.ids))
        batches += [pool[index : index + size] for index in range(0, len(pool), size)]
    return rng.sample(batches, len(batches))


def _has_bfloat16(device: torch.device) -> bool:
    return torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()


def _size(tensor: torch.Tensor) -> float:
    return max(tensor.detach().square().mean().sqrt().item(), 1e-3)


def half_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device))


def _rate(stage: Stage, step: int, steps: int) -> float:
    """The share of the learning rate to use at a step, counted from 1."""
    warmup = max(1, steps // 20)
    return 1 if stage.schedule == "constant" else min(step / warmup, (steps + 1 - step) / (steps + 1 - warmup))


def _read_checkpoint(path: Path, device: torch.device, report: Report) -> dict[str, Any]:
    if not path.exists():
        return {}
    with suppress(OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile), path.open("rb") as file:
        if zipfile.ZipFile(file).testzip() is None:  # PyTorch writes checksums, but does not read them
            file.seek(0)
            return dict(torch.load(file, map_location=device, weights_only=True))
    report(f"warning: {path} cannot be read, so its stage starts again")
    return {}


def _write_checkpoint(path: Path, state: dict[str, Any], report: Report) -> None:
    try:
        with replacing(path) as scratch, scratch.open("wb") as file:
            torch.save(state, file)
    except (OSError, RuntimeError) as error:  # PyTorch raises its own error over the disk's
        reason = getattr(error.__context__ or error, "strerror", None) or error
        report(f"warning: cannot write {path} ({reason}), so an interruption would lose this work")


def fit(
    model: torch.nn.Module,
    objective: Objective,
    epochs: list[list[Sample]],
    stage: Stage,
    *,
    checkpoint: Path,
    seed: int,
    device: torch.device,
    report: Report,
    validate: Validate | None = None,
) -> Curve:
    """Train `model` for one stage, going on from `checkpoint` if it exists.

    `validate` is called after each epoch, with dropout and gradients off. Its scores, beside the epoch's mean
    `training loss`, make the curve, and `model` ends with the weights that had the lowest `validation loss`.
    """
    rng = random.Random(seed)
    by_epoch = [_batches(samples, stage.batch, rng) for samples in epochs]
    batches, ends = list(chain(*by_epoch)), set(accumulate(map(len, by_epoch)))
    dropout = stage.epochs > 2 if stage.dropout is None else stage.dropout  # it is slow; two passes hardly overfit
    model.to(device).train(dropout)
    groups = [{"params": [each], "scale": _size(each) if stage.relative else 1} for each in model.parameters()]
    decay = 0 if stage.relative or stage.optimizer == "adam" else 0.01  # without decay, AdamW is Adam
    optimizer = torch.optim.AdamW(groups, weight_decay=decay, fused=True)
    state: dict[str, Any] = {"step": 0, "curve": [], "best": None, "epoch_losses": []}
    if saved := _read_checkpoint(checkpoint, device, report):
        state |= saved
        model.load_state_dict(state.pop("model"))
        optimizer.load_state_dict(state.pop("optimizer"))
        report(f"{checkpoint.stem}: resuming at step {state['step']} of {len(batches)}")

    curve: Curve = state["curve"]
    losses, saved_at = [], time.monotonic()
    for step, batch in enumerate(batches[state["step"] :], state["step"] + 1):
        torch.manual_seed(seed * 1_000_003 + step)  # a resumed run draws the same dropout
        for group in optimizer.param_groups:
            group["lr"] = group["scale"] * stage.learning_rate * _rate(stage, step, len(batches))
        with half_precision(device):
            loss = objective(batch, device)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if not (validate or isfinite(losses[-1])):  # in a grid, such a point only loses
            raise DiffloreError(f"the loss is {losses[-1]} at step {step}; lower the stage's learning_rate")
        if validate:
            state["epoch_losses"].append(losses[-1])
        if validate and step in ends:
            model.eval()
            with torch.no_grad(), half_precision(device):
                curve.append({"training loss": fmean(state["epoch_losses"]), **validate()})
            model.train(dropout)
            state["epoch_losses"] = []
            if best_epoch(curve) == len(curve):
                state["best"] = copy.deepcopy(model.state_dict())
            scores = ", ".join(f"{name} {value:.3f}" for name, value in curve[-1].items())
            report(f"{checkpoint.stem}: epoch {len(curve)} of {len(epochs)}, {scores}")
        if step == len(batches) or time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            now = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}
            _write_checkpoint(checkpoint, state | now, report)
            report(f"{checkpoint.stem}: step {step} of {len(batches)}, loss {fmean(losses):.3f}")
            losses, saved_at = [], time.monotonic()
    if state["best"]:
        model.load_state_dict(state["best"])
    model.eval()
    return curve
