"""A recipe's own data set: recipes that name the same data share a folder, and no others do."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from difflore.errors import DiffloreError, UsageError
from difflore.files import write_text
from difflore.progress import Report
from difflore.sources.git import Repository
from difflore.training.corpus import Clone
from difflore.training.mining.origins import ListedCommits, read_clones
from difflore.training.mining.run import RECIPE_MARK, Choice, mine_lists
from difflore.training.mining.workers import Processes
from difflore.training.recipe import Data

_FORMAT = 1


def mine_recipe(data: Data, wanted: Collection[str], clones: Path, work: Path, progress: Report) -> Path:
    """Mine the recipe's repositories, or go on where a recipe with the same data stopped. Return the folder."""
    if data.repositories is None:
        raise UsageError("this recipe lists no repositories; name a mined data set with --data")
    found = list(map(_pinned, read_clones(data.repositories, clones)))
    named = [(each.name, each.split, each.ids if isinstance(each, ListedCommits) else each.head) for each in found]
    digest = hashlib.sha256(ascii((named, data.limit, sorted(wanted))).encode())
    folder = _folder_for(f"{_FORMAT} {digest.hexdigest()}", work)
    progress(f"this recipe's data set is {folder}")
    mine_lists([found], folder, Choice({}, wanted, data.limit), Processes(), progress=progress).raise_failures()
    return folder


def _pinned(clone: Clone) -> Clone:
    """Once a branch moves, its newest commits are other data."""
    if isinstance(clone, ListedCommits):
        return clone
    try:
        return replace(clone, head=Repository(clone.path).resolve(clone.head))
    except DiffloreError as error:
        raise DiffloreError(f"{clone.name}: {error}") from error


def _folder_for(mark: str, work: Path) -> Path:
    """A folder without a mark may hold anything, so it is left as it is."""
    for file in sorted(work.glob(f"mined*/{RECIPE_MARK}")):
        with suppress(OSError):
            if file.read_bytes() == mark.encode():
                return file.parent
    work.mkdir(parents=True, exist_ok=True)
    folder, numbers = work / "mined", count(2)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = work / f"mined-{next(numbers)}"
        else:
            write_text(folder / RECIPE_MARK, mark)
            return folder
