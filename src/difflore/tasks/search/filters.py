"""Narrowing a search by path, author, date and category."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from difflore.conventions import CATEGORIES
from difflore.errors import UsageError
from difflore.files import StrPath, as_typed
from difflore.progress import Report
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.sources.targets import without_ignored
from difflore.tasks.label import label_changes
from difflore.tasks.search.ranking import Ranked
from difflore.tasks.search.store import Store

MAX_LABELLED = 1_000

_LABEL_BATCH = 24
_PATH_MATCHES = "path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0') OR path GLOB ?1 OR path GLOB ?1 || '/*'"


@dataclass(frozen=True, slots=True)
class Filters:
    """`paths` start at the top of the repository; `since` and `until` are days in ISO form."""

    category: str | None
    paths: tuple[str, ...]
    author: str | None
    since: str | None
    until: str | None


def read_filters(
    repo: Repository,
    category: str | None,
    paths: StrPath | Sequence[StrPath],
    author: str | None,
    since: date | str | None,
    until: date | str | None,
) -> Filters:
    if category not in (None, *CATEGORIES):
        raise UsageError(f"the category '{category}' is none of {', '.join(CATEGORIES)}")
    first, last = _day(since), _day(until)
    if first and last and first > last:
        raise UsageError(f"no day is both since {first} and until {last}")
    inside = tuple(_from_top(repo, path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths))
    return Filters(category, inside, author and as_typed(author).casefold(), first, last)


def allowed_entries(store: Store, filters: Filters, owners: NDArray[np.int32], warn: Report) -> NDArray[np.bool_]:
    """A commit in a pull request passes by its own paths and author, and by the pull request's date.

    `warn` hears of each filter that nothing passes even alone, as it is likely misspelt.
    """
    present = owners >= 0

    def having(query: str, *values: object) -> NDArray[np.bool_]:
        mask = np.zeros(len(owners), np.bool_)
        mask[store.column(query, *values)] = True
        return mask

    def checked(mask: NDArray[np.bool_], lack: str) -> NDArray[np.bool_]:
        if not (mask & present).any():
            warn(f"no change {lack}")
        return mask

    allowed = present.copy()
    if filters.paths:
        query = f"SELECT entry FROM paths WHERE {_PATH_MATCHES}"
        allowed &= np.any([checked(having(query, path), f"touches '{path}'") for path in filters.paths], axis=0)
    if filters.author:
        by_author = having("SELECT entry FROM entries WHERE instr(author, ?)", filters.author)
        allowed &= checked(by_author, f"has '{filters.author}' in its author's name or address")
    if filters.since or filters.until:
        days = filters.since or "", filters.until or "~"
        in_time = having("SELECT entry FROM entries WHERE day BETWEEN ? AND ?", *days)[owners]
        bounds = [f"on or {side} {day}" for side, day in (("after", filters.since), ("before", filters.until)) if day]
        allowed &= checked(in_time, f"is dated {' and '.join(bounds)}")
    return allowed


def passes_paths(store: Store, filters: Filters, path: str) -> bool:
    query = f"SELECT 1 FROM (SELECT ?2 AS path) WHERE {_PATH_MATCHES}"
    return not filters.paths or any(store.value(query, pattern, path) for pattern in filters.paths)


def in_category(store: Store, repo: Repository, category: str, ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """Label changes only as far down the ranking as the caller reads."""
    candidates = islice(ranked, MAX_LABELLED)
    while batch := list(islice(candidates, _LABEL_BATCH)):
        ids = [store.id_of(each.owner) for each in batch]
        labels = list(label_changes(without_ignored(read_commits(repo, ids), repo), repo=repo))
        yield from (each for each, label in zip(batch, labels, strict=True) if label.category == category)


def _day(value: date | str | None) -> str | None:
    try:
        day = date.fromisoformat(value.strip()) if isinstance(value, str) else value
    except ValueError as error:
        raise UsageError(f"'{value}' is not a date; write it as YYYY-MM-DD") from error
    return day.isoformat()[:10] if day else None


def _from_top(repo: Repository, path: StrPath) -> str:
    """As in git, a path starts at the current folder."""
    text = os.fspath(path)
    try:
        if Path(text).is_absolute():
            text = os.path.relpath(os.path.realpath(path), repo.path.resolve())
    except ValueError:  # on another drive
        text = os.pardir
    whole = posixpath.normpath(repo.run("rev-parse", "--show-prefix") + (text.replace(os.sep, "/") or "."))
    if whole.partition("/")[0] == "..":
        raise UsageError(f"the path '{path}' is outside the repository")
    return "*" if whole == "." else as_typed(whole)
