"""Training the thesis's baseline: every point of the grid, of which the lowest validation loss wins."""

import tempfile
from itertools import product
from math import inf
from pathlib import Path
from typing import Any

from difflore.conventions import CATEGORIES
from difflore.errors import DiffloreError
from difflore.files import write_text
from difflore.training.run import Run
from difflore.training.thesis import baseline
from difflore.training.thesis.inputs import INPUT_VERSION, clean_title
from difflore.training.thesis.recipe import FastTextRecipe, source_of
from difflore.training.thesis.rows import card_row, read_rows, read_truth


def train_fasttext(run: Run[FastTextRecipe], folder: Path) -> dict[str, Any]:
    """Write the model into `folder`, and return its part of the manifest."""
    recipe = run.recipe
    rows = read_rows(run, read_truth(run), recipe.examples, clean_title)
    training, titles = rows.training(recipe.undersample), [rows.inputs[row] for row in rows.validation]
    scores, lowest, settings = {}, inf, {}
    with tempfile.TemporaryDirectory() as scratch:
        lines = Path(scratch, "titles.txt")
        write_text(lines, "".join(f"{baseline.LABEL}{CATEGORIES[rows.truth[r]]} {rows.inputs[r]}\n" for r in training))
        for ngrams, rate, epochs in product(recipe.word_ngrams, recipe.learning_rate, recipe.epochs):
            name = f"{ngrams}-grams, rate {rate:g}, {epochs} epochs"
            try:
                model = baseline.fit(lines, wordNgrams=ngrams, lr=rate, epoch=epochs, seed=recipe.seed)
            except RuntimeError as error:
                raise DiffloreError(f"fastText failed with {name}: {error}") from error
            measures = rows.measure("validation", rows.validation, baseline.logits(model, titles))
            scores[name] = card_row(measures)
            run.report(f"{name}: validation loss {measures['validation loss']:.3f}")
            if measures["validation loss"] < lowest:
                lowest = measures["validation loss"]
                settings = {"word_ngrams": ngrams, "learning_rate": rate, "epochs": epochs}
                baseline.save(model, folder)
    return {
        "input_version": INPUT_VERSION,
        "source": source_of(recipe),
        "settings": settings,
        "examples": {"training": len(training), "validation": len(titles)},
        "scores": scores,
    }
