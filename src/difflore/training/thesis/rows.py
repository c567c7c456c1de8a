"""Labelled changes, shuffled and split 80/20."""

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
from difflore.training.card import LABELS_OF
from difflore.training.classifier.rows import is_sampled
from difflore.training.corpus import read_labels
from difflore.training.recipe import MinedRecipe
from difflore.training.run import Run
from difflore.training.scoring.metrics import label_scores
from difflore.training.thesis.recipe import FastTextRecipe, ThesisRecipe, source_of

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


def read_truth(run: Run[ThesisRecipe | FastTextRecipe]) -> dict[str, int]:
    """The category of each labelled change of the `train` split. A given label wins over a prefix."""
    source, truth, passed_over = source_of(run.recipe), {}, 0
    labels = {} if source == "authors" else read_labels(run.recipe.data.labels)
    for row in dataset.read_columns(run.data, "id", "split", "bot", "author_type", "type", "label_source"):
        id_ = row["id"]
        if row["split"] != "train" or id_ in run.excluded:
            continue
        given = labels[id_].type if id_ in labels else None if row["label_source"] == "author" else row["type"]
        type_ = {"authors": row["author_type"], "given": given, "all": given or row["author_type"]}[source]
        from_table = source != "authors" and (id_ in labels or row["label_source"] == "file")
        passed_over += source == "authors" and bool(given)
        if type_ and (from_table or is_sampled(row)):
            truth[id_] = CATEGORIES.index(CATEGORY_OF[type_])
    unused = f'{passed_over:,} labels from a file or a forge are not used; for them, set source = "given" or "all"'
    if problem := _too_few(list(truth.values())):
        dataset.require_split(run.data, "train")
        way_out = unused if passed_over else "mine more, or name a table of labels in data.labels"
        raise DiffloreError(f"the train split of {run.data}, by {LABELS_OF[source]}, {problem}; {way_out}")
    if passed_over and run.recipe.source is None:
        run.warn(f"{run.data}: {unused}")
    return truth


def read_rows(run: Run[MinedRecipe], truth: dict[str, int], most: int | None, read: Callable[[Change], T]) -> Rows[T]:
    """Sample the labelled changes. `read` takes from each what the model needs."""
    ids = random.Random(run.recipe.seed).sample(sorted(truth), len(truth))[:most]
    if problem := _too_few([truth[id_] for id_ in ids]):
        raise DiffloreError(f"the sample that examples = {most} draws {problem}; raise it")
    run.report(f"reading {len(ids):,} of the {len(truth):,} labelled changes")
    inputs = {example.change.id: read(example.change) for example in dataset.read_examples(run.data, ids)}
    return Rows([inputs[id_] for id_ in ids], [truth[id_] for id_ in ids])


def _too_few(truth: list[int]) -> str | None:
    if len(truth) < _FEWEST:
        return f"has {len(truth)} labelled changes, and {_FEWEST} are the least"
    if len(set(truth)) < 2:
        return f"has only the category {CATEGORIES[truth[0]]}, and two are the least"
    return None
