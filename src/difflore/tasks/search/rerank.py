"""A second opinion on the leading results: how likely the writer is to say the query, given each diff."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

from difflore.diffs.account import account_of
from difflore.models.writer import load_writer
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.sources.targets import without_ignored
from difflore.tasks.search.ranking import Ranked
from difflore.tasks.search.store import Store

DEPTH = 10

_WEIGHT = 0.07
_MAX_CHARACTERS = 200


def reranked(store: Store, repo: Repository, text: str, ranked: Iterator[Ranked]) -> Iterator[Ranked]:
    """Reorder the first results. Scores only rise, so these stay above the rest; explicit references stay first."""
    leaders = list(islice(ranked, DEPTH))
    yield from (each for each in leaders if each.reason != "similar")
    if similar := [each for each in leaders if each.reason == "similar"]:
        repo = Repository(repo.path, headings=True)  # as in the writer's training
        changes = without_ignored(read_commits(repo, [store.id_of(each.entry) for each in similar]), repo)
        fits = _fits((account_of(change.files).text for change in changes), text[:_MAX_CHARACTERS])
        scores = [each.score + _WEIGHT * (fit - min(fits)) for each, fit in zip(similar, fits, strict=True)]
        for score, each in sorted(zip(scores, similar, strict=True), key=lambda pair: -pair[0]):
            yield replace(each, score=min(score, 1.0))
    yield from ranked


def _fits(accounts: Iterable[str], subject: str) -> list[float]:
    writer = load_writer()
    with ThreadPoolExecutor() as pool:  # the engine runs one account a core
        return list(pool.map(lambda account: writer.score(account, [subject])[0].score, accounts))
