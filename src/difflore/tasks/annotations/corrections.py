"""The explicit corrections that win over the model and the author. Cheap where there are none."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from difflore.change import Change
from difflore.errors import GitError
from difflore.sources.git import Repository

if TYPE_CHECKING:
    from difflore.tasks.annotations.choice import Choice
    from difflore.tasks.annotations.sources import Listed

FILE_NAME = "annotations.sqlite"


def store_path(repo: Repository) -> Path:
    return repo.cache_folder() / FILE_NAME


def read_corrections(repo: Repository) -> "Mapping[str, Choice]":
    """Return the latest correction of each change, by id. Outside a repository there are none."""
    try:
        path = store_path(repo)
    except GitError:
        return {}
    if not path.exists():
        return {}
    from difflore.tasks.annotations.store import Store

    return Store(path).corrections()


def correction_of(change: "Change | Listed", corrections: "Mapping[str, Choice]") -> "Choice | None":
    """A pull request goes by its merge or squash commit; one with a single commit also by that commit."""
    lone = change.commit_ids[0] if len(change.commit_ids) == 1 else change.id
    return corrections.get(change.id) or corrections.get(lone)
