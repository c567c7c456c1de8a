"""A confusion matrix and a reliability diagram for one evaluation."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from difflore.files import replacing
from difflore.training.evaluate_labels import LabelEvaluation


def plot_evaluation(result: LabelEvaluation, folder: Path) -> None:
    scores, ticks = result.scores, range(len(result.classes))
    figure = Figure(figsize=(11, 5), layout="constrained")
    figure.suptitle(f"{result.set}, by {result.level}: macro F1 {scores.macro_f1:.3f}", parse_math=False)
    matrix, reliability = figure.subplots(1, 2)

    counts = np.array(scores.confusion)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    matrix.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    matrix.set_xticks(ticks, result.classes, rotation=30, ha="right")
    matrix.set_yticks(ticks, result.classes)
    matrix.set(xlabel="predicted", ylabel="true", title="Confusion (shaded by share of the row)")
    for (row, column), count in np.ndenumerate(counts):
        matrix.text(column, row, str(count), ha="center", va="center", color="w" if shares[row, column] > 0.5 else "k")

    confidence, accuracy, sizes = np.array([(b.confidence, b.accuracy, b.count) for b in scores.reliability]).T
    reliability.plot([0, 1], [0, 1], color="grey", linestyle="--")
    reliability.scatter(confidence, accuracy, s=20 + 600 * sizes / scores.rows, clip_on=False)
    title = f"Calibration (expected error {scores.calibration_error:.3f})"
    reliability.set(xlabel="confidence", ylabel="accuracy", xlim=(0, 1), ylim=(0, 1), title=title)

    with replacing(folder / f"{result.set}-{result.level}.png") as scratch:
        figure.savefig(scratch, format="png", dpi=110)
