"""Training the thesis's transformers: each member, then the dense layer that stacks them."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file

from difflore.conventions import CATEGORIES
from difflore.training.curves import Curve, best_epoch
from difflore.training.loop import Sample
from difflore.training.recipe import Stage
from difflore.training.run import Run
from difflore.training.thesis.inputs import INPUT_VERSION, texts_of
from difflore.training.thesis.member import Fitted, fit_grid
from difflore.training.thesis.predict import STACK, member_folder
from difflore.training.thesis.recipe import ThesisRecipe, source_of
from difflore.training.thesis.rows import card_row, read_rows, read_truth


def train_thesis(run: Run[ThesisRecipe], folder: Path) -> dict[str, Any]:
    """Write the members and their stack into `folder`, and return their part of the manifest."""
    members, truth = run.recipe.members, read_truth(run)
    curves: dict[str, Curve] = {}
    chosen: list[Fitted] = []
    examples: dict[str, int] = {}
    for index, member in enumerate(members):
        label = f"member {index + 1}: " if len(members) > 1 else ""
        rows = read_rows(run, truth, member.examples, lambda c: {name: texts_of(c, name) for name in member.input})  # noqa: B023
        for point, fitted in enumerate(fit_grid(run, member, rows)):
            curves[label + fitted.name] = fitted.curve
            if not point or fitted.kept["validation loss"] < chosen[index].kept["validation loss"]:
                chosen[index:] = [fitted]
        chosen[index].network.save(member_folder(folder, index))
        examples |= {label + split: chosen[index].settings[split] for split in ("training", "validation")}
    if len(chosen) > 1:
        curves["stack"] = _fit_stack(run, chosen, folder / STACK)
    bases = {member.encoder: member.licence for member in members}
    return {
        "base": {"name": " and ".join(bases), "licence": "; ".join(bases.values())},
        "input_version": INPUT_VERSION,
        "source": source_of(run.recipe),
        "settings": {"members": [each.settings for each in chosen]},
        "examples": examples,
        "scores": {
            name: {"epoch kept": best_epoch(curve)} | card_row(curve[best_epoch(curve) - 1])
            for name, curve in curves.items()
        },
        "curves": curves,
    }


def _fit_stack(run: Run[ThesisRecipe], members: list[Fitted], path: Path) -> Curve:
    """Learn from the changes that every member has, starting at the members' mean."""
    settings, rows = run.recipe.stack, min((each.rows for each in members), key=lambda rows: len(rows.truth))
    outputs = np.hstack([member.predict(list(range(len(rows.truth)))) for member in members])
    inputs = torch.from_numpy(outputs).to(run.device)
    dense = torch.nn.Linear(inputs.shape[1], len(CATEGORIES))
    mean = torch.eye(len(CATEGORIES)).repeat(1, len(members)) / len(members)
    dense.load_state_dict({"weight": mean, "bias": torch.zeros(len(CATEGORIES))})
    training, validation = rows.training(), rows.validation
    if settings.rows == "validation":  # split again, so that the epoch is still chosen on unseen rows
        training, validation = [row for index, row in enumerate(validation) if index % 5], validation[::5]

    def loss(batch: list[Sample], device: torch.device) -> torch.Tensor:
        logits = dense(inputs[[sample.ids[0] for sample in batch]]).float()
        return torch.nn.functional.cross_entropy(logits, torch.tensor([each.target for each in batch], device=device))

    def validate() -> dict[str, float]:
        return rows.measure("validation", validation, dense(inputs[validation]).float().cpu().numpy())

    samples = [Sample([row], rows.truth[row]) for row in training]
    stage = Stage("authors", settings.epochs, settings.learning_rate)
    curve = run.fit_best(dense, loss, samples, stage, validate, (outputs.tobytes(), rows.truth))
    save_file(dense.state_dict(), path)
    return curve
