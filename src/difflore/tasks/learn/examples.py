"""Labelled changes from commit scopes or a file, oldest first."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from difflore.change import Change, split_message
from difflore.conventions import is_bot
from difflore.files import StrPath
from difflore.models.labeller_input import split_scopes
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.sources.records import change_of
from difflore.sources.tables import Row
from difflore.tasks.annotations.rows import all_rows, labels_in, settled
from difflore.tasks.learn.store import MAX_NAME, is_name

MAX_EXAMPLES = 3_000

_COMMIT_ID = re.compile(r"[0-9a-fA-F]{7,64}")


@dataclass(frozen=True, slots=True)
class Examples:
    """`labels` has a list for each of `changes`, whose diffs are read one at a time."""

    changes: Iterable[Change]
    labels: list[list[str]]


def from_scopes(repo: Repository) -> Examples:
    """A commit without a scope is no example: its author may only have left the scope out."""
    commits = (each for each in repo.log("--no-merges", repo.resolve("HEAD")) if not is_bot(each.author))
    scoped = ((each.id, list(filter(is_name, split_scopes(split_message(each.message)[0])[0]))) for each in commits)
    newest = list(islice((each for each in scoped if each[1]), MAX_EXAMPLES))[::-1]
    return Examples(read_commits(repo, [id_ for id_, _ in newest]), [scopes for _, scopes in newest])


def from_file(repo: Repository, path: StrPath) -> Examples:
    """Commits are put in order of their dates, and one on several rows has the labels of all.

    A file with other rows keeps its own order.
    """
    rows = all_rows(path)
    if rows and not any("labels" in row.fields for row in rows):
        rows[0].required("labels")
    rows = [row for row in settled(rows) if row.fields.get("labels", "") is not None]  # null means "not judged"
    commits = commits_named(repo, (_id(row) for row in rows if not row.text("diff").strip()))
    found: dict[str | int, tuple[str | Row, list[str]]] = {}
    for row in rows:
        commit = commits.get(_id(row))
        earlier = found.get(commit, ("", []))[1] if commit else []
        found[commit or row.line] = commit or _inline(row), earlier + _checked_labels(row)
    keys = list(found)
    if keys and all(isinstance(key, str) for key in keys):
        places = {each.id: place for place, each in enumerate(repo.log("--no-walk", "--stdin", feed=map(str, keys)))}
        keys.sort(key=lambda key: -places[str(key)])
    newest = [found[key] for key in keys[-MAX_EXAMPLES:]]
    return Examples(_changes(repo, [source for source, _ in newest]), [labels for _, labels in newest])


def commits_named(repo: Repository, ids: Iterable[str]) -> dict[str, str]:
    """Map each id that is a commit of this clone to the whole id."""
    wanted = list(filter(_COMMIT_ID.fullmatch, set(ids)))
    if not wanted or repo.ask("rev-parse", "--git-dir") is None:
        return {}
    answers = map(str.split, repo.run("cat-file", "--batch-check", feed=wanted).split("\n"))
    return {id_: answer[0] for id_, answer in zip(wanted, answers, strict=True) if answer[1] == "commit"}


def _id(row: Row) -> str:
    return str(row.fields.get("id") or row.fields.get("sha") or "").strip()


def _inline(row: Row) -> Row:
    if not any(row.fields.get(name) for name in ("title", "body", "message", "commits", "diff")):
        raise row.error(f"'{_id(row)}' is not the id of a commit in this clone, and the row has no title, body or diff")
    return row


def _checked_labels(row: Row) -> list[str]:
    names = list(labels_in(row) or ())
    if not all(map(is_name, names)):
        raise row.error(f"a label must be one line of at most {MAX_NAME} characters")
    return names


def _changes(repo: Repository, sources: list[str | Row]) -> Iterator[Change]:
    ids = [source for source in sources if isinstance(source, str)]
    commits = read_commits(repo, ids) if ids else iter(())
    return (next(commits) if isinstance(source, str) else change_of(source) for source in sources)
