"""Clones to a Parquet data set: parallel, streaming and resumable."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pyarrow as pa

from difflore.change import Change
from difflore.conventions import is_bot, parse_prefix
from difflore.errors import DiffloreError, GitError
from difflore.progress import Report, quiet
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.sources.targets import without_ignored
from difflore.training import dataset
from difflore.training.corpus import SPLITS, Clone, GivenLabel
from difflore.training.ledger import Ledger, open_ledger
from difflore.training.workers import map_ahead

BATCH = 250

_CONTEXT = re.compile(r"^ .*\n?", re.MULTILINE)


@dataclass(slots=True)
class MiningReport:
    """What one run did. `rows` counts the whole data set, earlier runs included."""

    commits: int = 0
    written: int = 0
    duplicates: int = 0
    incomplete: int = 0
    rows: int = 0
    failures: dict[str, str] = field(default_factory=dict)

    def raise_failures(self) -> None:
        if self.failures:
            raise DiffloreError("; ".join(f"{name}: {reason}" for name, reason in self.failures.items()))


@dataclass(frozen=True, slots=True)
class _Batch:
    clone: Clone
    ids: list[str]
    labels: dict[str, GivenLabel]


def mine_clones(
    clones: Sequence[Clone],
    output: Path,
    *,
    labels: Mapping[str, GivenLabel],
    wanted: Collection[str] = (),
    limit: int | None = None,
    jobs: int | None = None,
    progress: Report = quiet,
) -> MiningReport:
    """Add to `output` the newest `limit` commits of each clone, and any that are labelled or `wanted`."""
    report = MiningReport()
    kept = {*labels, *wanted}
    with open_ledger(output) as ledger:
        digest = hashlib.sha256(repr(sorted(labels.items())).encode()).hexdigest()
        if not ledger.keeps("labels", digest):
            raise DiffloreError(f"{output} was mined with other labels; mine into a new folder")
        for clone in clones:
            if not ledger.keeps(f"split of {clone.name}", clone.split):
                raise DiffloreError(f"{output} holds {clone.name} in another split; mine into a new folder")
        # A run that was killed may have left a part that the ledger never heard of.
        for stray in (_part_path(output, ledger.last_part() + 1), *output.glob(".part-*.tmp")):
            stray.unlink(missing_ok=True)

        def batches() -> Iterator[_Batch]:
            # Held-out splits go first, so that of two copies of a change the training one is dropped.
            for clone in sorted(clones, key=lambda clone: SPLITS.index(clone.split)):
                try:
                    ids = (id_ for id_ in _commit_ids(clone, kept, limit) if not ledger.has(id_))
                    while batch := list(islice(ids, BATCH)):
                        yield _Batch(clone, batch, {id_: labels[id_] for id_ in batch if id_ in labels})
                except GitError as error:
                    report.failures[clone.name] = str(error)

        for batch, result in map_ahead(_read_batch, batches(), jobs):
            try:
                table, fingerprints = result.result()
            except DiffloreError as error:
                report.failures[batch.clone.name] = str(error)
                continue
            _store(batch, table, fingerprints, kept, ledger, output, report)
            progress(f"{report.commits:,} commits read, now in {batch.clone.name}")
        report.rows = ledger.rows()
    return report


def _commit_ids(clone: Clone, kept: Collection[str], limit: int | None) -> Iterator[str]:
    repo = Repository(clone.path)
    count = ["--max-count", str(limit)] if limit is not None and not kept else []
    with repo.stream("rev-list", *count, repo.resolve(clone.head), "--") as output:
        for index, line in enumerate(output):
            if limit is None or index < limit or line.strip() in kept:
                yield line.strip()


def _read_batch(batch: _Batch) -> tuple[pa.Table, list[bytes]]:
    repo = Repository(batch.clone.path, headings=True)
    changes = list(without_ignored(read_commits(repo, batch.ids), repo))
    examples = [to_example(change, batch.clone, batch.labels.get(change.id)) for change in changes]
    return dataset.to_table(examples), [_fingerprint(change) for change in changes]


def to_example(change: Change, clone: Clone, label: GivenLabel | None) -> dataset.Example:
    prefix = parse_prefix(change.title)
    author_type = prefix.type if prefix else None
    return dataset.Example(
        change,
        repo=clone.name,
        split=clone.split,
        bot=is_bot(change.author),
        author_type=author_type,
        type=label.type if label else author_type,
        label_source="file" if label else "author" if prefix else None,
        unsure=bool(label and label.unsure),
    )


def _fingerprint(change: Change) -> bytes:
    """Equal for a commit, its cherry-picks, and a pull request that holds only that commit."""
    digest = hashlib.blake2b(digest_size=16)
    if not any(file.hunks for file in change.files):
        digest.update(change.id.encode())
    for file in change.files:
        digest.update(f"\0{file.path}\0{file.added}\0{file.removed}\0".encode())
        for hunk in file.hunks:
            digest.update(_CONTEXT.sub("", hunk.text).encode())
    return digest.digest()


def _part_path(output: Path, number: int) -> Path:
    return output / f"part-{number:06}.parquet"


def _store(
    batch: _Batch,
    table: pa.Table,
    fingerprints: list[bytes],
    kept: Collection[str],
    ledger: Ledger,
    output: Path,
    report: MiningReport,
) -> None:
    split = batch.clone.split
    fresh = []
    for id_, fingerprint in zip(batch.ids, fingerprints, strict=True):
        is_new, twin = ledger.add(id_), ledger.add_content(fingerprint, split)
        # A row that was asked for by id outlives a twin in its own split, never one in another.
        fresh.append(is_new and (twin is None or (twin == split and id_ in kept)))
    table = table.filter(fresh)
    if table.num_rows:
        dataset.write_part(table, _part_path(output, ledger.add_part(table.num_rows)))
    ledger.commit()
    report.commits += len(fresh)
    report.written += table.num_rows
    report.duplicates += len(fresh) - table.num_rows
    report.incomplete += sum(map(bool, table["incomplete"].to_pylist()))
