"""Running the thesis's baseline: fastText on cleaned titles."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from difflore.change import Change
from difflore.conventions import CATEGORIES
from difflore.errors import DiffloreError, needs_extra
from difflore.files import StrPath
from difflore.models.bundle import open_bundle
from difflore.models.linear import Floats, softmax
from difflore.training.thesis.inputs import INPUT_VERSION, clean_title

with needs_extra("papers"):
    import fasttext

LABEL = "__label__"
WEIGHTS = "fasttext.bin"


def fit(lines: StrPath, **settings: float) -> Any:
    """Train on a file of labelled titles. One thread gives the same weights twice."""
    return fasttext.train_supervised(str(lines), bucket=200_000, thread=1, verbose=0, **settings)


def save(model: Any, folder: Path) -> None:
    """fastText says nothing of a write that fails. A whole file ends with the output matrix."""
    model.save_model(str(folder / WEIGHTS))
    if not (folder / WEIGHTS).read_bytes().endswith(model.get_output_matrix().tobytes()):
        raise DiffloreError(f"cannot write all of {WEIGHTS}; is the disk full?")


def logits(model: Any, titles: list[str]) -> Floats:
    probabilities = np.full((len(titles), len(CATEGORIES)), 1e-9, np.float32)
    for row, labels, shares in zip(probabilities, *model.predict(titles, k=-1), strict=True):
        row[[CATEGORIES.index(label.removeprefix(LABEL)) for label in labels]] = shares
    result: Floats = np.log(probabilities)
    return result


def predict(model: StrPath, changes: Iterable[Change]) -> Floats:
    """The probability of each category, for each change."""
    weights = open_bundle(model, "fasttext", INPUT_VERSION).folder / WEIGHTS
    return softmax(logits(fasttext.load_model(str(weights)), list(map(clean_title, changes))))
