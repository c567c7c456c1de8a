"""What can be annotated: a repository's history, a records file, or anything else with these methods."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from difflore.change import COMMIT_ID, Change
from difflore.config import load_config
from difflore.errors import UsageError
from difflore.files import StrPath
from difflore.sources import history
from difflore.sources.git import Repository
from difflore.sources.merges import read_message
from difflore.sources.ranges import find_range
from difflore.sources.records import change_of
from difflore.sources.tables import read_rows
from difflore.sources.targets import path_matcher
from difflore.tasks.annotations.choice import MAX_ID, Subject, check_name
from difflore.tasks.annotations.corrections import FILE_NAME, store_path
from difflore.tasks.notes.cache import digest


class UnknownChangeError(UsageError):
    def __init__(self, id_: str) -> None:
        super().__init__(f"there is no change with the id {id_[:80]!r}")


@dataclass(frozen=True, slots=True)
class Listed:
    """A change without its diff. `version` differs whenever what the model would read does, under the same id."""

    id: str
    title: str
    date: str = ""
    version: str = ""
    commit_ids: tuple[str, ...] = ()


class Source(Protocol):
    """`listing` holds each change once, in the order in which they are first offered."""

    store_path: Path
    listing: list[Listed]

    def read(self, ids: Sequence[str]) -> Iterator[Change]:
        """Yield whole changes in the order of `ids`, or raise UnknownChangeError. Threads may call this at once."""

    def subjects(self, ids: Iterable[str]) -> dict[str, Subject]:
        """Return what an export needs of each change, leaving out the unknown ids."""


def history_ends(repo: Repository, revisions: str) -> tuple[str, ...]:
    """Resolve a revision or a range `A..B` to what `Repository.log` takes, the head first."""
    span = find_range(revisions, repo)
    if span and span.as_one:
        raise UsageError(f"'{revisions}' is one change; name a revision or a range A..B")
    return (span.head, f"^{span.base}") if span else (repo.resolve(revisions or "HEAD"),)


class HistorySource:
    """The pull requests and commits of `A..B`, or of all history up to a revision, newest first.

    Merges that only carry other changes along are left out. `read` also takes the whole id of any other commit.
    """

    def __init__(self, repo: StrPath = ".", revisions: str = "HEAD") -> None:
        self._repo = Repository(repo)
        self.store_path = store_path(self._repo).absolute()
        ends = history_ends(self._repo, revisions)
        changes = history.group(self._repo.log(*ends), ends[0])
        self._changes = {each.id: each for each in changes if each.kind != "sync"}
        patterns = load_config(self._repo.path).ignore
        self._is_ignored, settings = path_matcher(patterns, "ignore"), digest(patterns)
        self.listing = [
            Listed(each.id, each.title, each.date, f"{settings} {len(each.commit_ids)}", each.commit_ids)
            for each in self._changes.values()
        ]

    def read(self, ids: Sequence[str]) -> Iterator[Change]:
        for change in history.with_diffs(self._repo, [self._find(id_) for id_ in ids]):
            yield replace(change, files=tuple(file for file in change.files if not self._is_ignored(file.path)))

    def subjects(self, ids: Iterable[str]) -> dict[str, Subject]:
        wanted = set(ids)
        titles = {id_: self._changes[id_].title for id_ in wanted if id_ in self._changes}
        if others := list(filter(COMMIT_ID.fullmatch, wanted - titles.keys())):
            for commit in self._repo.log("--no-walk", "--stdin", feed=self._repo.present(others)):
                titles[commit.id] = read_message(commit.message, is_merge=len(commit.parents) > 1).title
        return {id_: Subject(title) for id_, title in titles.items() if id_ in wanted}

    def _find(self, id_: str) -> Change:
        if change := self._changes.get(id_):
            return change
        if not (COMMIT_ID.fullmatch(id_) and self._repo.find(id_) == id_):
            raise UnknownChangeError(id_)
        return next(history.read_commits(self._repo, [id_]))


class RecordsSource:
    """A file as `label --records` reads it. The store is `NAME.annotations.sqlite` beside it.

    A record without an id is named by its contents, so that its annotations follow it when lines move.
    """

    def __init__(self, path: StrPath) -> None:
        self.store_path = Path(f"{Path(path).absolute()}.{FILE_NAME}")
        self._records: dict[str, tuple[Change, Subject]] = {}
        self.listing: list[Listed] = []
        for row in read_rows(path):
            change = change_of(row)
            record = {"body": change.body, "commits": list(change.commits), "diff": row.text("diff")}
            version = digest(change.title, record)
            id_ = f"record-{version}" if row.fields.get("id") in (None, "") else change.id.strip()
            try:
                check_name(id_, "'id'", MAX_ID)
            except UsageError as error:
                raise row.error(str(error)) from error
            entry = replace(change, id=id_), Subject(change.title, record=record)
            if id_ not in self._records:
                self.listing.append(Listed(id_, change.title, version=version))
            if self._records.setdefault(id_, entry) != entry:
                raise row.error(f"another record already has the id '{id_}'")

    def read(self, ids: Sequence[str]) -> Iterator[Change]:
        for id_ in ids:
            if id_ not in self._records:
                raise UnknownChangeError(id_)
            yield self._records[id_][0]

    def subjects(self, ids: Iterable[str]) -> dict[str, Subject]:
        return {id_: self._records[id_][1] for id_ in ids if id_ in self._records}
