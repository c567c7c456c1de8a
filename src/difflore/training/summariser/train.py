"""Training the summarisation paper's model from scratch."""

from dataclasses import asdict, replace
from itertools import chain
from math import exp
from pathlib import Path
from typing import Any

import torch

from difflore.errors import DiffloreError
from difflore.training.dataset import require_split
from difflore.training.loop import Sample, pad
from difflore.training.recipe import Stage
from difflore.training.run import Run
from difflore.training.scoring.subjects import Draft, bleu, by_language
from difflore.training.summariser.inputs import END, INPUT_VERSION, PAD, RESERVED, START, Vocabulary, words_of
from difflore.training.summariser.pairs import Pair, read_pairs
from difflore.training.summariser.predict import Summariser
from difflore.training.summariser.recipe import SummariserRecipe

_VALIDATION_BATCH = 100


def train_summariser(run: Run[SummariserRecipe], folder: Path) -> dict[str, Any]:
    """Write the weights and vocabularies into `folder`, and return their part of the manifest."""
    recipe = run.recipe
    held_out, pairs = _read(run, "dev", recipe.validation), _read(run, "train", recipe.examples)
    code = Vocabulary.of((chain(*pair.pieces) for pair in pairs), recipe.min_count)
    words = Vocabulary.of((words_of(pair.subject) for pair in pairs), recipe.min_count)
    if len(words.tokens) == len(RESERVED):
        raise DiffloreError(f"no word is in {recipe.min_count} subjects of {run.data}; mine more, or lower min_count")
    torch.manual_seed(recipe.seed)
    model = Summariser(recipe.model, code, words)
    training, validation = _samples(pairs, model), _samples(held_out, model)
    run.report(f"{len(training):,} pieces, {len(code.tokens):,} code tokens, {len(words.tokens):,} words")

    def validate() -> dict[str, float]:
        starts = range(0, len(validation), _VALIDATION_BATCH)
        losses = [_losses(model, validation[start : start + _VALIDATION_BATCH], run.device) for start in starts]
        return {"validation loss": torch.cat(losses).mean().item()}

    plain = Stage("authors", recipe.epochs, recipe.learning_rate, batch=recipe.batch)
    stage = replace(plain, optimizer="adam", schedule="constant", dropout=True)
    identity = (recipe.model, code.tokens, words.tokens, validation)
    curve = run.fit_best(
        model.network, lambda batch, device: _losses(model, batch, device).mean(), training, stage, validate, identity
    )
    for epoch in curve:
        epoch |= {f"{split} perplexity": exp(epoch[f"{split} loss"]) for split in ("training", "validation")}
    model.network.cpu()
    model.save(folder)
    run.report("scoring")
    drafts = [Draft(pair.id, pair.language, model.summarise(pair.pieces), pair.subject) for pair in held_out]
    return {
        "input_version": INPUT_VERSION,
        "settings": asdict(recipe.model),
        "examples": {"changes": len(pairs), "pieces": len(training), "validation": len(held_out)},
        "scores": {
            name: {"changes": len(own), "BLEU-4": round(bleu(own), 2)}
            for name, own in (by_language(drafts) | {"all": drafts}).items()
        },
        "curves": {"summariser": curve},
    }


def _read(run: Run[SummariserRecipe], split: str, most: int | None) -> list[Pair]:
    if not (pairs := read_pairs(run, split, most)):
        require_split(run.data, split)
        raise DiffloreError(
            f"the {split} split of {run.data} has no change to code in the paper's seven languages "
            "with a subject of 20 characters or more"
        )
    return pairs


def _samples(pairs: list[Pair], model: Summariser) -> list[Sample]:
    """Every piece of a change has the same subject."""
    return [
        Sample(model.code.encode(piece), [START, *model.words.encode(words_of(pair.subject)), END])
        for pair in pairs
        for piece in pair.pieces
    ]


def _losses(model: Summariser, batch: list[Sample], device: torch.device) -> torch.Tensor:
    pieces, _ = pad([sample.ids for sample in batch], PAD, device)
    subjects, _ = pad([sample.target for sample in batch], PAD, device)
    return model.network.losses(pieces, subjects)
