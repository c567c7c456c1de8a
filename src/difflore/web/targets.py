"""What a request may name: revisions of the served repository, and records. Never a file, stdin or a URL."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from difflore.change import Change
from difflore.errors import UsageError
from difflore.sources import history
from difflore.sources.git import Repository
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
    changes: list[Change] = []
    for number, target in enumerate(targets, 1):
        if isinstance(target, Record):
            changes.append(change_of(Row(target.model_dump(exclude_unset=True), "targets", number, "record")))
        else:
            changes += _read(target, repo, limit - len(changes), as_one)
    if len(changes) > limit:
        raise _too_many(limit)
    return changes


def _read(revision: str, repo: Repository, room: int, as_one: bool) -> Iterator[Change]:
    base, dots, head = revision.partition("..." if "..." in revision else "..")
    if not dots:
        return history.read_commits(repo, [repo.resolve(revision)])
    base, head = repo.resolve(base or "HEAD"), repo.resolve(head or "HEAD")
    if as_one or dots == "...":
        return iter([history.read_branch(repo, base, head, revision)])
    changes = history.group(repo.log(head, f"^{base}"), head)
    if len(changes) > room:
        raise UsageError(f"{revision} holds {len(changes):,} changes, and the request has room for {max(room, 0)}")
    return history.with_diffs(repo, changes)


def _too_many(limit: int) -> UsageError:
    return UsageError(f"the targets hold more than the limit of {limit} changes")
