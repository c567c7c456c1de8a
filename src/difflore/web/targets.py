"""What a request may name: revisions of the served repository, and records. Never a file, stdin or a URL."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from difflore.change import Change
from difflore.errors import UsageError
from difflore.sources import history
from difflore.sources.git import Repository
from difflore.sources.ranges import Range, find_range
from difflore.sources.records import change_of
from difflore.sources.tables import Row


class Strict(BaseModel):
    """A misspelt field is an error, not a default."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Record(BaseModel):
    """A change, as on a line of `--records`. It needs at least one of title, body, message, commits and diff."""

    model_config = ConfigDict(strict=True)

    id: str | int | None = None
    title: str | None = None
    body: str | None = None
    message: str | None = Field(None, description="A title and a body together")
    commits: list[str] | None = Field(None, max_length=10_000, description="The messages of its commits")
    diff: str | None = Field(None, description="A unified diff")


Revision = Annotated[str, Field(min_length=1, max_length=1000, description="A revision, A..B or A...B")]
Target = Annotated[
    Annotated[Revision, Tag("revision")] | Annotated[Record, Tag("record")],
    Discriminator(lambda value: "revision" if isinstance(value, str) else "record"),
]


def changes_of(targets: Sequence[Target], repo: Repository, limit: int, *, as_one: bool = False) -> list[Change]:
    """Read at most `limit` changes. With `as_one`, `A..B` is one change, as `A...B` is."""
    return read_found(find(targets, repo, limit, as_one=as_one), repo)


def find(targets: Sequence[Target], repo: Repository, limit: int, *, as_one: bool = False) -> list[str | Change]:
    """Like `changes_of`, but leave each lone commit as its id, to be read with others."""
    found: list[str | Change] = []
    for number, target in enumerate(targets, 1):
        room = limit - len(found)
        if isinstance(target, Record):
            found.append(change_of(Row(target.model_dump(exclude_unset=True), "targets", number, "record")))
        elif span := find_range(target, repo):
            found += _read_range(replace(span, as_one=as_one or span.as_one), repo, room)
        else:
            found.append(repo.resolve(target))
        if len(found) > limit:
            raise UsageError(f"the targets hold more than the limit of {limit} changes")
    return found


def read_found(found: Sequence[str | Change], repo: Repository) -> list[Change]:
    ids = [each for each in found if isinstance(each, str)]
    commits = iter(list(history.read_commits(repo, ids)) if ids else ())
    return [next(commits) if isinstance(each, str) else each for each in found]


def _read_range(span: Range, repo: Repository, room: int) -> Iterable[Change]:
    if span.as_one:
        return span.read(repo)
    changes = history.group(repo.log(span.head, f"^{span.base}"), span.head)
    return history.with_diffs(repo, changes) if len(changes) <= room else changes  # too many are refused unread
