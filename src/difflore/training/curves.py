"""Learning curves: a run's scores after each epoch, kept by name under `curves` in a bundle's manifest."""

from collections.abc import Iterable
from pathlib import Path

from difflore.errors import DiffloreError, needs_extra
from difflore.files import StrPath
from difflore.models.bundle import read_manifest

# One entry an epoch. Each score is named "training MEASURE" or "validation MEASURE".
Curve = list[dict[str, float]]


def best_epoch(curve: Curve) -> int:
    """The first epoch with the lowest validation loss, counted from 1."""
    return min(range(len(curve)), key=lambda index: curve[index]["validation loss"]) + 1


def read_curves(bundles: Iterable[Path]) -> dict[str, Curve]:
    curves: dict[str, Curve] = {}
    folders = [bundle.resolve() for bundle in bundles]
    alike = len({folder.name for folder in folders}) < len(folders)
    for folder in folders:
        if not (own := read_manifest(folder).get("curves")):
            raise DiffloreError(f"{folder} has no learning curves: its recipe does not validate by epoch")
        title = str(folder) if alike else folder.name
        curves |= {f"{title}: {name}" if len(own) > 1 else title: curve for name, curve in own.items()}
    return curves


def compare_runs(*bundles: StrPath, output: StrPath) -> dict[str, Curve]:
    """Draw the learning curves of all the bundles' runs in one PNG file, and return them by name."""
    curves = read_curves(map(Path, bundles))
    with needs_extra("evaluate"):
        from difflore.training.scoring.plots import plot_curves

    plot_curves(curves, Path(output))
    return curves
