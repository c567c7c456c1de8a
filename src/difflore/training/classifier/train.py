"""Training the classifier: linear members, the transformer, then their stack and its calibration."""

import random
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from difflore.conventions import TYPES
from difflore.models.classifier import ARRAYS, TO_CATEGORY, Members, Stack
from difflore.models.classifier_input import INPUT_VERSION, VIEWS
from difflore.models.linear import Floats, Linear, softmax
from difflore.training import export
from difflore.training.classifier import stacking
from difflore.training.classifier.linear import fit_linear
from difflore.training.classifier.rows import Row, Rows, cleaned_targets, read_rows, weights_of
from difflore.training.corpus import read_labels
from difflore.training.loop import Sample, pad
from difflore.training.run import Run
from difflore.training.scoring.metrics import label_scores

_SMOOTHING = 0.02


class _Network(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = torch.nn.Linear(encoder.config.hidden_size, len(TYPES))

    def loss(self, batch: list[Sample], device: torch.device) -> torch.Tensor:
        ids, mask = pad([sample.ids for sample in batch], self.encoder.config.pad_token_id, device)
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        logits = self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)).float()
        targets = torch.tensor([sample.target for sample in batch], device=device)
        losses = torch.nn.functional.cross_entropy(logits, targets, reduction="none", label_smoothing=_SMOOTHING)
        return (losses * torch.tensor([sample.weight for sample in batch], device=device)).mean()


def train_classifier(run: Run, folder: Path) -> dict[str, Any]:
    """Write a classifier's weights into `folder`, and return its part of the manifest."""
    recipe = run.recipe
    wanted = [stage.examples for stage in recipe.stages if stage.source == "authors"]
    most_authors = None if None in wanted or not wanted else max(filter(None, wanted), default=0)
    run.report("building inputs")
    rows = read_rows(
        run.data, read_labels(recipe.data.labels), run.excluded, most_authors, recipe.classifier.stack_share
    )

    run.report("fitting the linear models")
    first = _fit_view(
        run, rows.given, [row.type for row in rows.given], weights_of(rows.given, recipe.classifier), "both"
    )
    targets = cleaned_targets(rows, softmax(first.logits([row.input.features for row in rows.authors])))
    arrays = _fit_linear_members(run, rows, targets) | _fit_encoder(run, rows, targets, folder / "encoder")

    run.report("stacking and calibrating")
    members = Members(folder, arrays)
    stack = stacking.fit_stack(_view_logits(members, rows.stacking), np.array([row.type for row in rows.stacking]))
    held_out = {}
    if rows.dev:
        logits, types = _view_logits(members, rows.dev), np.array([row.type for row in rows.dev])
        held_out = _cross_validate(stack, logits, rows.dev)
        stack = stacking.calibrate(stack, logits, types)
    np.savez(folder / ARRAYS, **arrays, **{f"stack.{name}": value for name, value in asdict(stack).items()})
    return {
        "input_version": INPUT_VERSION,
        "settings": {"types": TYPES},
        "examples": {name: len(getattr(rows, name)) for name in ("given", "authors", "stacking", "dev")},
        "scores": held_out,
    }


def _fit_view(run: Run, rows: list[Row], types: list[int], weights: Floats, view: str) -> Linear:
    settings = run.recipe.classifier
    features = [row.input.seen_as(view).features for row in rows]
    return fit_linear(
        features, types, weights, class_count=len(TYPES), c=settings.linear_c, min_count=settings.min_count
    )


def _fit_linear_members(run: Run, rows: Rows, targets: Floats) -> dict[str, Any]:
    settings = run.recipe.classifier
    types = [*(row.type for row in rows.given), *targets.argmax(axis=1)]
    weights = np.concatenate([weights_of(rows.given, settings), settings.author_weight * targets.max(axis=1)])
    members = {view: _fit_view(run, rows.given + rows.authors, types, weights, view) for view in VIEWS}
    return {f"{view}.{name}": value for view, member in members.items() for name, value in asdict(member).items()}


def _fit_encoder(run: Run, rows: Rows, targets: Floats, folder: Path) -> dict[str, Any]:
    recipe, settings = run.recipe, run.recipe.classifier
    encoder, tokenizer = export.load_base(AutoModel, recipe.base.name)
    plain = export.plain_tokenizer(tokenizer, recipe.base.max_tokens)
    torch.manual_seed(recipe.seed)
    network = _Network(encoder)
    shares = (1 - settings.drop_diff - settings.drop_text, settings.drop_diff, settings.drop_text)
    sources = {
        "authors": list(zip(rows.authors, targets.astype(float).round(2), np.ones(len(targets)), strict=True)),
        "given": [
            (row, np.eye(len(TYPES))[row.type], w)
            for row, w in zip(rows.given, weights_of(rows.given, settings), strict=True)
        ],
    }

    def samples(index: int, rng: random.Random) -> list[Sample]:
        stage = recipe.stages[index]
        return [
            Sample(
                plain.encode(row.input.seen_as(rng.choices(VIEWS, shares)[0]).encoder_text).ids,
                target.tolist(),
                float(weight),
            )
            for row, target, weight in sources[stage.source][: stage.examples]
        ]

    run.fit_stages(network, network.loss, samples)
    export.quantise(network.encoder, tokenizer, plain, folder)
    return {f"head.{name}": value.detach().cpu().numpy() for name, value in network.head.named_parameters()}


def _view_logits(members: Members, rows: list[Row]) -> list[Floats]:
    return [members.logits([row.input.seen_as(view) for row in rows]) for view in VIEWS]


def _cross_validate(stack: Stack, logits: list[Floats], dev: list[Row]) -> dict[str, Any]:
    """Score each dev repository with a calibration fitted on the others, and each member alone."""
    types, repos = np.array([row.type for row in dev]), np.array([row.repo for row in dev])
    stacked = np.zeros((len(VIEWS), len(dev), len(TYPES)), np.float32)
    for repo in set(repos):
        held = repos == repo
        fitted = stacking.calibrate(stack, [view[~held] for view in logits], types[~held])
        for index, view in enumerate(logits):
            stacked[index, held] = np.einsum("nmt,m->nt", view[held], fitted.weights[index]) + fitted.bias[index]
    systems = dict(zip(("text and diff", "text alone", "diff alone"), stacked, strict=True))
    systems |= {"transformer member": logits[0][:, 0], "linear member": logits[0][:, 1]}
    truth = TO_CATEGORY.argmax(axis=1)[types]
    return {name: label_scores(truth, softmax(each) @ TO_CATEGORY).summary() for name, each in systems.items()}
