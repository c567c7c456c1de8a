"""Scoring search, through the function that users call, beside BM25 on commit messages."""

import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from difflore.files import StrPath
from difflore.sources.git import Repository
from difflore.sources.history import group
from difflore.sources.tables import Row
from difflore.tasks.search import search
from difflore.training.scoring.sets import commits_of, repository_of

DEPTH = 10

_RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class SearchScores:
    """A result is right if it is the commit, or the pull request that holds it.

    `exact_mrr` also wants the right commit singled out, where a pull request has several.
    """

    mrr: float
    mrr_interval: list[float]
    exact_mrr: float
    first: float
    found: float


@dataclass(frozen=True, slots=True)
class SearchEvaluation:
    set: str
    queries: int
    systems: dict[str, SearchScores]


@dataclass(frozen=True, slots=True)
class _Result:
    id: str
    commits: Sequence[str]
    matched: str


class MessageSearch:
    """The baseline: SQLite's BM25 over stemmed commit messages, folded into the same pull requests."""

    def __init__(self, repo: Repository) -> None:
        head = repo.resolve("HEAD")
        commits = list(repo.log(head))
        changes = [change for change in group(commits, head) if change.kind != "sync"]
        self._owners = {id_: change for change in changes for id_ in (change.id, *change.commit_ids)}
        self._table = sqlite3.connect(":memory:")
        self._table.execute("CREATE VIRTUAL TABLE messages USING fts5(id UNINDEXED, text, tokenize = porter)")
        rows = ((commit.id, commit.message) for commit in commits if commit.id in self._owners)
        self._table.executemany("INSERT INTO messages VALUES (?, ?)", rows)

    def find(self, query: str) -> list[_Result]:
        return list(islice(self._results(query), DEPTH))

    def close(self) -> None:
        self._table.close()

    def _results(self, query: str) -> Iterator[_Result]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", query)) or '""'
        seen = set()
        for (id_,) in self._table.execute("SELECT id FROM messages(?) ORDER BY rank", (words,)):
            if (change := self._owners[id_]).id not in seen:
                seen.add(change.id)
                yield _Result(change.id, change.commit_ids, id_)


def evaluate_search(rows: list[Row], name: str, clones: Path | None, model: StrPath | None) -> SearchEvaluation:
    """Search the whole history of each row's `repo` for its `query`. The clones are not written to."""
    by_repo = defaultdict(list)
    for row in rows:
        by_repo[row.text("repo").strip()].append(row)
    ranks = defaultdict(list)
    for repo, own in [(repository_of(own[0], clones), own) for own in by_repo.values()]:
        wanted = list(zip((row.required("query") for row in own), commits_of(own, repo), strict=True))
        with tempfile.TemporaryDirectory() as index, closing(MessageSearch(repo)) as baseline:
            for query, commit in wanted:
                for system, rerank in (("difflore", False), ("difflore --rerank", True)):
                    hits = search(query, repo=repo.path, n=DEPTH, rerank=rerank, model=model, index=index)
                    ranks[system].append(_reciprocal_ranks((_Result(h.id, h.commits, h.matched) for h in hits), commit))
                ranks["BM25 on messages"].append(_reciprocal_ranks(baseline.find(query), commit))
    return SearchEvaluation(name, len(rows), {system: _scores(each) for system, each in ranks.items()})


def _reciprocal_ranks(results: Iterable[_Result], commit: str) -> tuple[float, float]:
    for rank, result in enumerate(results, 1):
        if commit == result.id or commit in result.commits:
            return 1 / rank, (commit in (result.id, result.matched) or len(result.commits) == 1) / rank
    return 0.0, 0.0


def _scores(ranks: list[tuple[float, float]]) -> SearchScores:
    folded, exact = np.array(ranks).T
    means = np.random.default_rng(0).choice(folded, (_RESAMPLES, len(folded))).mean(axis=1)
    return SearchScores(
        mrr=round(float(folded.mean()), 4),
        mrr_interval=np.quantile(means, (0.025, 0.975)).round(4).tolist(),
        exact_mrr=round(float(exact.mean()), 4),
        first=round(float((folded == 1).mean()), 4),
        found=round(float((folded > 0).mean()), 4),
    )
