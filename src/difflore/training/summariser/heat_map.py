"""The attention heat map."""

from pathlib import Path

from matplotlib.figure import Figure

from difflore.training.scoring.plots import save_figure
from difflore.training.summariser.predict import Attention

_LABEL = 24


def plot_attention(attention: Attention, title: str, path: Path) -> None:
    size = (max(7, 2.5 + 0.17 * len(attention.tokens)), 2.8 + 0.25 * len(attention.words))
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, parse_math=False)
    panel = figure.subplots()
    figure.colorbar(panel.imshow(attention.weights, cmap="Blues", vmin=0, aspect="auto"), label="attention")
    tokens, words = ([text[:_LABEL] for text in texts] for texts in (attention.tokens, attention.words))
    panel.set_xticks(range(len(tokens)), tokens, rotation=90, size=8, parse_math=False)
    panel.set_yticks(range(len(words)), words, parse_math=False)
    save_figure(figure, path)
