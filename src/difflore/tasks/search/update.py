"""Keeping the index level with a branch.

Entries never change. What moves is a placement for each: the change that it belongs to, and the depth on the
first-parent line at which it landed. A new head keeps the placements up to where its line meets the old one, so
a commit, a rebase and a switch of branches each cost only the commits that differ.
"""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from difflore.change import Change
from difflore.models.embedder import Embedder
from difflore.progress import Report
from difflore.sources import history
from difflore.sources.git import Commit, Repository
from difflore.sources.merges import read_message
from difflore.sources.targets import without_ignored
from difflore.tasks.search.entries import add_entries
from difflore.tasks.search.store import Store

BATCH = 500
ABSENT = -1

_PLACEMENT = np.dtype([("owner", "<i4"), ("depth", "<i4")])
_BAR_WIDTH = 24


def is_current(store: Store, head: str) -> bool:
    return store.is_usable() and store.value("SELECT id FROM mainline ORDER BY depth DESC LIMIT 1") == head


def owners(store: Store) -> NDArray[np.int32]:
    """For each entry, its pull request's entry or else its own; ABSENT if the branch does not hold it."""
    return _placements(store)["owner"].copy()


def update(store: Store, repo: Repository, head: str, embedder: Embedder, progress: Report) -> None:
    """Index what `head` holds and place it. Each batch is kept, and two processes share the batches between them."""
    with store.writing():
        base, depth, line = _meet(store, repo, head)
    commits = {commit.id: commit for commit in repo.log(head, *([f"^{base}"] if base else []))}
    changes = {change.id: change for change in history.group(commits.values(), head) if change.kind != "sync"}
    owner_of = _owner_ids(changes, commits)
    with store.writing():
        missing = [id_ for id_ in reversed(owner_of) if store.entry_of(id_) is None]
    for start in range(0, len(missing), BATCH):
        if len(missing) > BATCH:
            progress(_bar(start, len(missing)))
        with store.writing():
            ids = [id_ for id_ in missing[start : start + BATCH] if store.entry_of(id_) is None]
            batch = [changes.get(id_) or _inner_change(commits[id_]) for id_ in ids]
            add_entries(store, list(without_ignored(history.with_diffs(repo, batch), repo)), embedder)
    with store.writing():
        # Another process may have moved the line to another branch, or emptied the index. The caller then tries again.
        entry_of = {id_: entry for id_ in owner_of if (entry := store.entry_of(id_)) is not None}
        if len(entry_of) < len(owner_of) or store.value("SELECT id FROM mainline WHERE depth = ?", depth) != base:
            return
        placements = _placements(store)
        placements["owner"][placements["depth"] > depth] = ABSENT
        for id_, landed in _depths(line, depth, commits).items():
            if id_ in owner_of:
                placements[entry_of[id_]] = entry_of[owner_of[id_]], landed
        store.set_fact("placements", placements.tobytes())
        store.execute("DELETE FROM mainline WHERE depth > ?", (depth,))
        store.executemany("INSERT INTO mainline VALUES (?, ?)", enumerate(line, depth + 1))


def _placements(store: Store) -> NDArray[np.void]:
    stored = np.frombuffer(store.fact("placements") or b"", _PLACEMENT)
    placements = np.zeros(store.entry_count(), _PLACEMENT)
    placements["owner"] = ABSENT
    placements[: len(stored)] = stored
    return placements


def _meet(store: Store, repo: Repository, head: str) -> tuple[str | None, int, list[str]]:
    """Return the newest indexed commit on the first-parent line of `head`, its depth, and the line after it."""
    line: list[str] = []
    with closing(_first_parents(repo, head)) as ids:
        for id_ in ids:
            if depth := store.value("SELECT depth FROM mainline WHERE id = ?", id_):
                return id_, depth, line[::-1]
            line.append(id_)
    return None, 0, line[::-1]


def _first_parents(repo: Repository, head: str) -> Generator[str, None, None]:
    with repo.stream("rev-list", "--first-parent", head, "--") as output:
        yield from map(str.strip, output)


def _owner_ids(changes: Mapping[str, Change], commits: Mapping[str, Commit]) -> dict[str, str]:
    """Map each commit worth indexing to the innermost change that holds it. Outer changes come first."""
    owner_of = {}
    for change in changes.values():
        inner = [id_ for id_ in reversed(change.commit_ids) if len(commits[id_].parents) < 2]
        owner_of.update(dict.fromkeys([change.id, *inner], change.id))
    return owner_of


def _depths(line: list[str], depth: int, commits: Mapping[str, Commit]) -> dict[str, int]:
    depths: dict[str, int] = {}
    for landed, tip in enumerate(line, depth + 1):
        stack = [tip]
        while stack:
            if (id_ := stack.pop()) in commits and id_ not in depths:
                depths[id_] = landed
                stack += commits[id_].parents
    return depths


def _inner_change(commit: Commit) -> Change:
    return replace(read_message(commit.message, is_merge=False), id=commit.id, author=commit.author, date=commit.date)


def _bar(done: int, total: int) -> str:
    filled = _BAR_WIDTH * done // total
    return f"indexing {'█' * filled}{'░' * (_BAR_WIDTH - filled)} {done:,} of {total:,} commits"
