"""`difflore.search`: bring the index up to date, then answer from it."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path

from difflore.config import load_config
from difflore.errors import UsageError
from difflore.files import StrPath
from difflore.models.embedder import Embedder, shipped_embedder
from difflore.progress import Report, quiet
from difflore.sources.git import Repository
from difflore.tasks.search import lexical, update, vectors
from difflore.tasks.search.entries import read_entry
from difflore.tasks.search.filters import Filters, allowed_entries, in_category, passes_paths, read_filters
from difflore.tasks.search.passages import Passage, best_passage
from difflore.tasks.search.query import Query, read_query
from difflore.tasks.search.ranking import Ranked, rank
from difflore.tasks.search.recovery import FILE_NAME, with_index
from difflore.tasks.search.references import referred_entries
from difflore.tasks.search.store import Store


@dataclass(frozen=True, slots=True)
class Hit:
    """A commit, or a pull request with the ids of its `commits`. `matched` is the commit that `hunk` comes from.

    `reason` is `similar`, or an explicit reference: the change `closes` or `mentions` the issue, or is `named` in it.
    """

    id: str
    title: str
    score: float
    commits: list[str]
    number: int | None
    author: str
    date: str
    reason: str
    matched: str
    hunk: Passage | None
    incomplete: tuple[str, ...]


def search(
    query: str = "",
    *,
    repo: StrPath = ".",
    n: int = 10,
    issue: StrPath | None = None,
    category: str | None = None,
    paths: StrPath | Sequence[StrPath] = (),
    author: str | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    rerank: bool = False,
    model: StrPath | None = None,
    index: StrPath | None = None,
    rebuild: bool = False,
    progress: Report = quiet,
    warn: Report = quiet,
) -> list[Hit]:
    """Return the `n` changes in the history of `HEAD` that fit a query, or the file of an `issue`, best first.

    `rerank` has the writer reorder the first ten: more often right, and several times slower.
    The index is kept in the git directory, or in the folder `index`. `model` is a bundle's folder.
    `warn` hears of a path, author or span of days that no change has, and of a damaged or unwritable index.
    """
    if n < 1:
        raise UsageError("n must be 1 or more")
    repository = Repository(repo)
    asked = read_query(query, issue if issue in (None, "-") else repository.path / (issue or ""))
    filters = read_filters(repository, category, paths, author, since, until)
    head = repository.resolve("HEAD")
    embedder = shipped_embedder() if model is None else Embedder(model)
    stamp = repr((embedder.digest, load_config(repository.path).ignore, sorted(repository.shallow_edge)))
    path = (repository.cache_folder() if index is None else Path(index)) / FILE_NAME

    def job(connection: sqlite3.Connection) -> list[Hit]:
        store = Store(connection, stamp, progress)
        if rebuild:
            store.prepare(rebuild=True)
        while True:
            with store.reading():
                if update.is_current(store, head):
                    return _answer(store, repository, embedder, asked, filters, n, rerank, warn)
            store.prepare()
            update.update(store, repository, head, embedder, progress)

    # Whoever rebuilds the index to purge a secret must hear that the old file is still there.
    return with_index(path, job, warn, must_write=rebuild)


def _answer(
    store: Store,
    repo: Repository,
    embedder: Embedder,
    query: Query,
    filters: Filters,
    n: int,
    rerank: bool,
    warn: Report,
) -> list[Hit]:
    owners = update.owners(store)
    allowed = allowed_entries(store, filters, owners, warn)
    if not allowed.any():
        return []
    matches = lexical.match(store, query.terms, owners != update.ABSENT)
    vector = embedder.embed_query(query.terms)
    referred = referred_entries(store, query.references)
    ranked = rank(matches.scores, vectors.match(store, vector), referred, owners, allowed)
    if filters.category:
        ranked = in_category(store, repo, filters.category, ranked)
    if rerank:
        from difflore.tasks.search.rerank import reranked

        ranked = reranked(store, repo, query.title, ranked)

    def hit(found: Ranked) -> Hit:
        matched = read_entry(store, found.entry)
        change = matched if found.owner == found.entry else read_entry(store, found.owner)
        files = (file for file in matched.files if passes_paths(store, filters, file.path))
        return Hit(
            id=change.id,
            title=change.title,
            score=round(found.score, 4),
            commits=list(change.commit_ids),
            number=change.number,
            author=change.author,
            date=change.date,
            reason=found.reason,
            matched=matched.id,
            hunk=best_passage(files, matches.worth, vector, embedder),
            incomplete=matched.incomplete,
        )

    return [hit(found) for found in islice(ranked, min(n, len(owners)))]
