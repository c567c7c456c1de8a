"""The one training loop: seeded, resumable, on CPU or GPU."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import torch

from difflore.errors import DiffloreError
from difflore.files import replacing
from difflore.progress import Report
from difflore.training.recipe import Stage

CHECKPOINT_SECONDS = 120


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
) -> None:
    """Train `model` for one stage, going on from `checkpoint` if it exists."""
    rng = random.Random(seed)
    batches = [batch for samples in epochs for batch in _batches(samples, stage.batch, rng)]
    model.to(device).train(stage.epochs > 2)  # dropout is slow, and two passes hardly overfit
    groups = [{"params": [each], "scale": _size(each) if stage.relative else 1} for each in model.parameters()]
    optimizer = torch.optim.AdamW(groups, weight_decay=0 if stage.relative else 0.01, fused=True)
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device, weights_only=True)
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["step"]
        report(f"{checkpoint.stem}: resuming at step {done} of {len(batches)}")

    warmup, half = max(1, len(batches) // 20), _has_bfloat16(device)
    losses, saved_at = [], time.monotonic()
    for step, batch in enumerate(batches[done:], done + 1):
        torch.manual_seed(seed * 1_000_003 + step)  # a resumed run draws the same dropout
        for group in optimizer.param_groups:
            group["lr"] = (
                group["scale"]
                * stage.learning_rate
                * min(step / warmup, (len(batches) + 1 - step) / (len(batches) + 1 - warmup))
            )
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            loss = objective(batch, device)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step == len(batches) or time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            with replacing(checkpoint) as scratch:
                torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": step}, scratch)
            report(f"{checkpoint.stem}: step {step} of {len(batches)}, loss {sum(losses) / len(losses):.3f}")
            losses, saved_at = [], time.monotonic()
    model.eval()
