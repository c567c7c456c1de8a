"""Changes labelled by their authors' prefixes, shuffled and split 80/20."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from difflore.change import Change
from difflore.conventions import CATEGORIES, CATEGORY_OF
from difflore.errors import DiffloreError
from difflore.models.linear import Floats, softmax
from difflore.training import dataset
from difflore.training.classifier.rows import is_sampled
from difflore.training.recipe import MinedRecipe
from difflore.training.run import Run
from difflore.training.scoring.metrics import label_scores

T = TypeVar("T")

_FEWEST = 20


@dataclass(frozen=True, slots=True)
class Rows(Generic[T]):
    """Each change's input and category. A smaller sample is the start of a larger one, with the same split."""

    inputs: list[T]
    truth: list[int]

    @property
    def validation(self) -> list[int]:
        return list(range(4, len(self.truth), 5))

    def training(self, undersample: bool = False) -> list[int]:
        """With `undersample`, every category has as many rows as the rarest."""
        rows = [row for row in range(len(self.truth)) if row % 5 != 4]
        if not undersample:
            return rows
        counts = Counter(self.truth[row] for row in rows)
        fewest = min(counts.values())
        return sorted(row for each in counts for row in [r for r in rows if self.truth[r] == each][:fewest])

    def measure(self, split: str, rows: Sequence[int], logits: Floats) -> dict[str, float]:
        """A curve's entries for the `logits` of `rows`."""
        truth, probabilities = np.array([self.truth[row] for row in rows]), softmax(logits)
        scores = label_scores(truth, probabilities)
        loss = -np.log(probabilities[np.arange(len(truth)), truth].clip(min=1e-30)).mean()
        measures = {"loss": loss, "accuracy": scores.accuracy, "macro F1": scores.macro_f1}
        return {f"{split} {name}": round(float(value), 5) for name, value in measures.items()}


def card_row(measures: dict[str, float]) -> dict[str, float]:
    return {name: round(measures[f"validation {name}"], 3) for name in ("loss", "accuracy", "macro F1")}


def read_rows(run: Run[MinedRecipe], most: int | None, read: Callable[[Change], T]) -> Rows[T]:
    """Sample the `train` split. `read` takes from each change what the model needs."""
    truth = {
        row["id"]: CATEGORIES.index(CATEGORY_OF[row["author_type"]])
        for row in dataset.read_columns(run.data, "id", "split", "bot", "author_type")
        if row["split"] == "train" and row["author_type"] and row["id"] not in run.excluded and is_sampled(row)
    }
    ids = random.Random(run.recipe.seed).sample(sorted(truth), len(truth))[:most]
    if len(ids) < _FEWEST or len({truth[id_] for id_ in ids}) < 2:
        raise DiffloreError(
            f"{run.data} gives {len(ids)} training changes with an author's prefix; "
            f"{_FEWEST}, of two categories, are the least"
        )
    run.report(f"reading {len(ids):,} of the {len(truth):,} changes with an author's prefix")
    inputs = {example.change.id: read(example.change) for example in dataset.read_examples(run.data, ids)}
    return Rows([inputs[id_] for id_ in ids], [truth[id_] for id_ in ids])
