"""A confusion matrix and a reliability diagram for one evaluation, and the learning curves of several runs."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from difflore.files import as_typed, replacing
from difflore.training.curves import Curve, best_epoch
from difflore.training.scoring.labels import LabelEvaluation
from difflore.training.scoring.plot_names import Plots


def plot_evaluation(result: LabelEvaluation, plots: Plots) -> None:
    scores, ticks = result.scores, range(len(result.classes))
    figure = Figure(figsize=(11, 5), layout="constrained")
    figure.suptitle(f"{plots.title}, by {result.level}: macro F1 {scores.macro_f1:.3f}", parse_math=False)
    matrix, reliability = figure.subplots(1, 2)

    counts = np.array(scores.confusion)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    matrix.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    matrix.set_xticks(ticks, result.classes, rotation=30, ha="right")
    matrix.set_yticks(ticks, result.classes)
    matrix.set(xlabel="predicted", ylabel="true", title="Confusion: share of the row (count)")
    for (row, column), count in np.ndenumerate(counts):
        share = shares[row, column]
        style = {"color": "w" if share > 0.5 else "k", "size": 10 if len(ticks) < 6 else 7}
        matrix.text(column, row, f"{share:.2f}\n({count})", style, ha="center", va="center")

    confidence, accuracy, sizes = np.array([(b.confidence, b.accuracy, b.count) for b in scores.reliability]).T
    reliability.plot([0, 1], [0, 1], color="grey", linestyle="--")
    reliability.scatter(confidence, accuracy, s=20 + 600 * sizes / scores.rows, clip_on=False)
    title = f"Calibration (expected error {scores.calibration_error:.3f})"
    reliability.set(xlabel="confidence", ylabel="accuracy", xlim=(0, 1), ylim=(0, 1), title=title)

    save_figure(figure, plots.path(result.level))


def plot_curves(curves: dict[str, Curve], path: Path) -> None:
    """One panel a measure and one colour a run. A dot marks the epoch that was kept."""
    measures = list(dict.fromkeys(name.partition(" ")[2] for curve in curves.values() for name in curve[0]))
    figure = Figure(figsize=(max(7, 5 * len(measures)), 4.5 + 0.25 * len(curves)), layout="constrained")
    figure.suptitle("Validation (solid) and training (dashed)")
    panels = dict(zip(measures, figure.subplots(1, len(measures), squeeze=False)[0], strict=True))
    lines = {}
    for index, (run, curve) in enumerate(curves.items()):
        for name in curve[0]:
            split, _, measure = name.partition(" ")
            values, style = [epoch[name] for epoch in curve], "--" if split == "training" else "-o"
            (line,) = panels[measure].plot(
                range(1, len(curve) + 1), values, style, color=f"C{index}", markevery=[best_epoch(curve) - 1]
            )
            if name == "validation loss":
                lines[run] = line
    for measure, panel in panels.items():
        panel.set(xlabel="epoch", title=measure, yscale="log" if measure == "perplexity" else "linear")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for text in figure.legend(lines.values(), lines, loc="outside lower center").get_texts():
        text.set_parse_math(False)
    save_figure(figure, path)


def save_figure(figure: Figure, path: Path) -> None:
    for text in figure.findobj(Text):  # outside a UTF-8 locale, a file's name holds undecoded bytes
        text.set_text(as_typed(text.get_text()))
    with replacing(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(scratch, format="png", dpi=110)
