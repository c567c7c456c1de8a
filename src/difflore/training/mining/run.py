"""A mining run: list what is new, have workers read it, and store it in order. Parallel, streaming and resumable."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice
from operator import methodcaller
from pathlib import Path

from difflore.errors import DiffloreError
from difflore.progress import Report, quiet
from difflore.sources.forges import RateLimitError
from difflore.sources.git import Repository
from difflore.training.corpus import SPLITS, Clone, GivenLabel
from difflore.training.mining import commits
from difflore.training.mining.activity import is_active
from difflore.training.mining.filters import NO_FILTERS, Filters
from difflore.training.mining.ledger import open_ledger
from difflore.training.mining.origins import ListedCommits, Origin, Remote
from difflore.training.mining.pulls import LISTED, PullBatch, pull_batches
from difflore.training.mining.rows import Harvest
from difflore.training.mining.store import Store
from difflore.training.mining.workers import Workers

Batch = commits.CommitBatch | PullBatch

RECIPE_MARK = "_recipe"  # in a data set that holds exactly what a recipe names

_FAILURES_SHOWN = 10


@dataclass(slots=True)
class MiningReport:
    """What one run did. `rows` counts the whole data set, earlier runs included.

    `inactive` counts the repositories that were passed over, and `inactive_names` names them. `missing` counts listed
    commits that their clones lack.
    """

    commits: int = 0
    pulls: int = 0
    written: int = 0
    duplicates: int = 0
    filtered: int = 0
    incomplete: int = 0
    missing: int = 0
    inactive: int = 0
    rows: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    inactive_names: list[str] = field(default_factory=list)

    def raise_failures(self) -> None:
        shown = [f"{name}: {reason}" for name, reason in islice(self.failures.items(), _FAILURES_SHOWN)]
        if rest := len(self.failures) - len(shown):
            shown.append(f"and {rest:,} more, which --json lists")
        if shown:
            raise DiffloreError("; ".join(shown))


@dataclass(frozen=True, slots=True)
class Choice:
    """Of each repository, the newest `limit` changes and any that are labelled or `wanted`, less those filtered."""

    labels: Mapping[str, GivenLabel]
    wanted: Collection[str] = ()
    limit: int | None = None
    filters: Filters = NO_FILTERS


def mine_lists(
    lists: Iterable[Sequence[Origin]],
    output: Path,
    choice: Choice,
    workers: Workers,
    *,
    wait: bool = False,
    progress: Report = quiet,
) -> MiningReport:
    """Add to `output` the changes of each list's repositories. With `wait`, sleep through rate limits."""
    with open_ledger(output) as ledger:
        store = Store(output, ledger, choice.labels, choice.filters)
        run = _Run(store, choice, workers, progress)
        for origins in lists:
            store.check_splits(origins)
            while (origins := run.mine(origins)) and wait:
                run.wait()
        ledger.commit()
        run.report.rows = ledger.rows()
    limits = {web: f"{error}; the same command goes on from here" for web, error in run.limits.items()}
    run.report.failures = limits | run.report.failures
    return run.report


class _Run:
    def __init__(self, store: Store, choice: Choice, workers: Workers, progress: Report) -> None:
        self._store, self._ledger, self._choice = store, store.ledger, choice
        self._workers, self._progress = workers, progress
        self._kept = {*choice.labels, *choice.wanted}
        self._stopped: set[str] = set()  # addresses to ask nothing more of
        self._limited: set[str] = set()  # those to come back to after a rate limit
        self._gaps: set[str] = set()  # those where a listed pull request was not stored
        self.limits: dict[str, RateLimitError] = {}
        self.report = MiningReport()

    def mine(self, origins: Sequence[Origin]) -> Sequence[Origin]:
        """Return the repositories that a rate limit cut short."""
        self._stopped, self._gaps, self._limited = set(), set(), set()
        batches = (batch for origin in sorted(origins, key=self._turn) for batch in self._batches(origin))
        for batch, result in self._workers.map(methodcaller("read"), batches):
            self._take(batch, result)
            done = self.report.commits + self.report.pulls
            self._progress(f"{done:,} changes read, now in {batch.origin.name}")
        return [origin for origin in origins if isinstance(origin, Remote) and origin.url in self._limited]

    def wait(self) -> None:
        until = max(error.retry_at for error in self.limits.values())
        self._progress(f"waiting for the rate limit to end at {time.strftime('%H:%M', time.gmtime(until + 60))} UTC")
        time.sleep(max(until - time.time(), 0) + 1)
        self.limits.clear()

    def _turn(self, origin: Origin) -> tuple[bool, int]:
        """Held-out splits go first, so that of two copies of a change the training one is dropped.

        Lists that were read to their end go last, so that looking for news does not use up a rate limit.
        """
        return isinstance(origin, Remote) and self._ledger.place(origin.url) == LISTED, SPLITS.index(origin.split)

    def _batches(self, origin: Origin) -> Iterator[Batch]:
        months = self._choice.filters.active
        try:
            if isinstance(origin, Remote) and origin.web in self.limits:
                self._limited.add(origin.url)
            elif months and not is_active(origin, months):
                self.report.inactive += 1
                self.report.inactive_names.append(origin.name)
                self._give_up(origin)
            else:
                yield from self._pulls(origin) if isinstance(origin, Remote) else self._commits(origin)
        except DiffloreError as error:
            self._fail(origin, error)

    def _commits(self, clone: Clone) -> Iterator[Batch]:
        labels = self._choice.labels
        listed = clone.ids if isinstance(clone, ListedCommits) else None
        every = listed or commits.commit_ids(clone, self._kept, self._choice.limit)
        new = (id_ for id_ in every if not self._ledger.has(id_))
        while ids := list(islice(new, commits.BATCH)):
            if listed:
                present = Repository(clone.path).present(ids)
                self.report.missing += sum(id_ not in present for id_ in ids)
                ids = [id_ for id_ in ids if id_ in present]
            given = {id_: labels[id_] for id_ in ids if id_ in labels}
            yield commits.CommitBatch(clone, ids, given, self._choice.filters)

    def _pulls(self, remote: Remote) -> Iterator[Batch]:
        place = self._ledger.place(remote.url) or ""
        for batch in pull_batches(remote, self._choice.filters, self._choice.limit, place, self._ledger.has):
            yield batch
            if remote.url in self._stopped:
                return

    def _take(self, batch: Batch, result: Future[Harvest]) -> None:
        origin, report = batch.origin, self.report
        try:
            harvest = result.result()
        except DiffloreError as error:
            self._note_place(batch, whole=False)
            report.failures[origin.name] = str(error)
            return
        report.failures |= harvest.failures
        if harvest.stop:
            self._fail(origin, harvest.stop)
        self._note_place(batch, whole=not (harvest.failures or harvest.stop))
        named = isinstance(origin, Remote | ListedCommits)
        table = self._store.add(harvest, origin.split, lambda id_: named or id_ in self._kept)
        read = harvest.table.num_rows + len(harvest.filtered)
        report.pulls += read * isinstance(origin, Remote)
        report.commits += read * isinstance(origin, Clone)
        report.written += table.num_rows
        report.duplicates += harvest.table.num_rows - table.num_rows
        report.filtered += len(harvest.filtered)
        report.incomplete += sum(map(bool, table["incomplete"].to_pylist()))

    def _note_place(self, batch: Batch, *, whole: bool) -> None:
        """The place is stored with the batch's rows, and never moves past a pull request that is not."""
        if isinstance(batch, PullBatch):
            url = batch.origin.url
            self._gaps |= set() if whole else {url}
            starts_over = batch.place == LISTED and url not in self._stopped
            if batch.place is not None and (starts_over or url not in self._gaps):
                self._ledger.set_place(url, batch.place)

    def _fail(self, origin: Origin, error: DiffloreError) -> None:
        if isinstance(origin, Remote) and isinstance(error, RateLimitError):
            self._stopped.add(origin.url)
            self._limited.add(origin.url)
            self.limits[origin.web] = error
        else:
            self.report.failures[origin.name] = str(error)
            self._give_up(origin)

    def _give_up(self, origin: Origin) -> None:
        if isinstance(origin, Remote):
            self._stopped.add(origin.url)
            self._ledger.set_place(origin.url, LISTED)
