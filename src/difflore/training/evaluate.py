"""`difflore.evaluate`: a bundle's scores on labelled sets."""

from pathlib import Path
from typing import TYPE_CHECKING

from difflore.errors import needs_extra
from difflore.files import StrPath
from difflore.progress import Report, quiet
from difflore.training.labelled_sets import read_set

if TYPE_CHECKING:
    from difflore.training.evaluate_labels import LabelEvaluation


def evaluate(
    *sets: StrPath,
    model: StrPath | None = None,
    clones: StrPath | None = None,
    split: str | None = None,
    plots: StrPath | None = None,
    progress: Report = quiet,
) -> "list[LabelEvaluation]":
    """Score the bundle at `model`, or the shipped one, on each set: a table of rows or a mined data set."""
    with needs_extra("evaluate"):
        from difflore.training.evaluate_labels import evaluate_labels
        from difflore.training.plots import plot_evaluation

    results = []
    for path in map(Path, sets):
        rows = read_set(path, split)
        progress(f"scoring {len(rows):,} rows of {path}")
        results += evaluate_labels(rows, path.resolve().stem, None if clones is None else Path(clones), model)
    for result in results if plots is not None else ():
        plot_evaluation(result, Path(plots or ""))
    return results
