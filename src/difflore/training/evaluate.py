"""`difflore.evaluate`: a bundle's scores on test sets."""

from pathlib import Path
from typing import TYPE_CHECKING

from difflore.errors import needs_extra
from difflore.files import StrPath
from difflore.models.bundle import read_manifest
from difflore.progress import Report, quiet
from difflore.sources.tables import Row
from difflore.training.scoring.plot_names import Plots, name_plots
from difflore.training.scoring.sets import read_set

if TYPE_CHECKING:
    from difflore.training.scoring.labels import LabelEvaluation
    from difflore.training.scoring.search import SearchEvaluation
    from difflore.training.scoring.subjects import SubjectEvaluation
    from difflore.training.scoring.titles import TitleEvaluation

    Evaluation = LabelEvaluation | SearchEvaluation | SubjectEvaluation | TitleEvaluation


def evaluate(
    *sets: StrPath,
    model: StrPath | None = None,
    clones: StrPath | None = None,
    split: str | None = None,
    plots: StrPath | None = None,
    progress: Report = quiet,
    warn: Report = quiet,
) -> "list[Evaluation]":
    """Score the bundle at `model`, or a shipped one, on each set: a table of rows or a mined data set.

    A set's columns say which task it tests. A writer or summariser is scored on the subjects of any set of commits.
    """
    results: list[Evaluation] = []
    writes = model is not None and read_manifest(Path(model))["task"] in ("writer", "summariser")
    for path in map(Path, sets):
        rows, name = read_set(path, split, subjects=writes), path.resolve().stem
        if split is None and (seen := sum(row.text("split").strip().lower() == "train" for row in rows)):
            warn(
                f"{seen:,} of the {len(rows):,} rows of {path} are in the train split, which flatters a model "
                "that learned from them; choose another with --split"
            )
        named = None if plots is None else name_plots(plots, name, split, model)
        progress(f"scoring {len(rows):,} rows of {path}")
        with needs_extra("evaluate"):
            results += _score(rows, name, None if clones is None else Path(clones), model, named, writes)
    return results


def _score(
    rows: list[Row], name: str, clones: Path | None, model: StrPath | None, plots: Plots | None, writes: bool
) -> "list[Evaluation]":
    columns = rows[0].fields.keys()
    if "query" in columns:
        from difflore.training.scoring.search import evaluate_search

        return [evaluate_search(rows, name, clones, model)]

    if columns >= {"source", "reference"} and "diff" not in columns:
        from difflore.training.scoring.titles import evaluate_titles

        return [evaluate_titles(rows, name, model)]

    if columns & {"reference", "sha"} and (writes or not columns & {"type", "category", "label"}):
        from difflore.training.scoring.subjects import evaluate_subjects

        return [evaluate_subjects(rows, name, clones, model, plots)]

    from difflore.training.scoring.labels import evaluate_labels

    results = evaluate_labels(rows, name, clones, model)
    if plots is not None:
        from difflore.training.scoring.plots import plot_evaluation

        for result in results:
            plot_evaluation(result, plots)
    return [*results]
