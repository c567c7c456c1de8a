"""What an evaluation's plots are called, so that models and splits can share a folder."""

from dataclasses import dataclass
from pathlib import Path

from difflore.files import StrPath


@dataclass(frozen=True, slots=True)
class Plots:
    folder: Path
    stem: str
    title: str

    def path(self, subject: str) -> Path:
        return self.folder / f"{self.stem}-{subject}.png"


def name_plots(folder: StrPath, name: str, split: str | None, model: StrPath | None) -> Plots:
    """A bundle goes by its last two folders: each work folder has one with the recipe's name."""
    whole = None if model is None else Path(model).resolve()
    bundle = [] if whole is None else [whole.parent.name, whole.name]
    stem = "-".join(filter(None, [*bundle, name, split]))
    title = f"{'/'.join(bundle) or 'The shipped model'} on {name}" + (f" ({split})" if split else "")
    return Plots(Path(folder), stem, title)
