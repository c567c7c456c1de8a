"""Where learned labels are kept. Finding none runs no git and imports no NumPy."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from difflore.errors import DiffloreError
from difflore.sources.git import Repository

if TYPE_CHECKING:
    from difflore.tasks.learn.own_labels import OwnLabels


def labels_path(repo: Repository) -> Path:
    """The file is at the top of the work tree; without one, in the folder itself."""
    folder = repo.path.resolve()
    top = next((each for each in (folder, *folder.parents) if _is_top(each)), folder)
    path = top / ".difflore" / "labels.json"
    if not Path(os.path.realpath(path)).is_relative_to(top):  # a clone brings its links with it
        raise DiffloreError(f"{path} is a link that leads out of the repository")
    return path


def load_labels(repo: Repository) -> "OwnLabels | None":
    path = labels_path(repo)
    if not path.is_file():
        return None
    from difflore.tasks.learn.store import read_labels

    return read_labels(path)


def _is_top(folder: Path) -> bool:
    return (folder / ".git").exists() or ((folder / "HEAD").is_file() and (folder / "objects").is_dir())
