"""The one record that every source produces and every task reads."""

import re
from dataclasses import dataclass
from typing import Literal

Status = Literal["added", "deleted", "modified", "renamed", "copied"]
Kind = Literal["commit", "pull", "sync", "patch"]

COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True, slots=True)
class Hunk:
    """A run of lines, each starting with `+`, `-` or a space, and the definition that git saw above it."""

    old_start: int
    new_start: int
    heading: str
    text: str

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n") if self.text else []


@dataclass(frozen=True, slots=True)
class FileDiff:
    """What happened to one file. The counts are exact even where `hunks` keeps only the first lines."""

    path: str
    status: Status = "modified"
    old_path: str = ""
    old_mode: str = ""
    new_mode: str = ""
    added: int = 0
    removed: int = 0
    hunks: tuple[Hunk, ...] = ()
    binary: bool = False
    unavailable: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True, slots=True)
class Change:
    """A commit, a pull request, a patch, or a `sync`: a merge that only carries other changes along.

    `commits` holds the messages inside a pull request, oldest first, and `commit_ids` their ids.
    `incomplete` says what the source could not supply, one sentence a gap.
    """

    id: str = ""
    title: str = ""
    body: str = ""
    commits: tuple[str, ...] = ()
    files: tuple[FileDiff, ...] = ()
    kind: Kind = "commit"
    number: int | None = None
    branch: str = ""
    author: str = ""
    date: str = ""
    commit_ids: tuple[str, ...] = ()
    incomplete: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        """What to call the change: its title or, for a branch that has none, its first commit's. No model reads it."""
        if self.title or not self.commits:
            return self.title
        subject, more = split_message(self.commits[0])[0], len(self.commit_ids or self.commits) - 1
        return f"{subject} (and {more:,} more commit{'s' if more > 1 else ''})" if more else subject


def split_message(message: str) -> tuple[str, str]:
    """Return the first line of a message and the rest."""
    title, _, body = message.replace("\r\n", "\n").strip().partition("\n")
    return title.strip(), body.strip()
