"""Labelled changes from commit scopes or a file, oldest first."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from difflore.change import Change, split_message
from difflore.conventions import is_bot
from difflore.files import StrPath
from difflore.models.labeller_input import split_scopes
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.sources.records import change_of
from difflore.sources.tables import Row, read_rows
from difflore.tasks.learn.store import MAX_NAME, is_name

MAX_EXAMPLES = 3_000

_COMMIT_ID = re.compile(r"[0-9a-fA-F]{7,64}")
_SEPARATOR = re.compile(r"[,;|\r\n]")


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
    """Commits are put in order of their dates. A file with other rows keeps its own order."""
    rows = list(read_rows(path))
    if rows and not any("labels" in row.fields for row in rows):
        rows[0].required("labels")
    ids = [str(row.fields.get("id") or "").strip() for row in rows]
    commits = _commits_named(repo, (id_ for id_, row in zip(ids, rows, strict=True) if not row.text("diff").strip()))
    sources: dict[str | int, str | Row] = {}
    votes: dict[str | int, dict[str, list[str]]] = {}
    for index, (id_, row) in enumerate(zip(ids, rows, strict=True)):
        key = commits.get(id_) or id_ or index
        sources[key] = commits.get(id_) or _inline(row, id_)
        votes.setdefault(key, {})[str(row.fields.get("annotator") or "")] = _labels_in(row)
    keys = list(sources)
    if all(isinstance(source, str) for source in sources.values()):
        dates = {each.id: datetime.fromisoformat(each.date) for each in repo.commits(list(map(str, keys)))}
        keys.sort(key=lambda key: dates[str(key)])
    keys = keys[-MAX_EXAMPLES:]
    return Examples(_changes(repo, [sources[key] for key in keys]), [_agreed(votes[key]) for key in keys])


def _commits_named(repo: Repository, ids: Iterable[str]) -> dict[str, str]:
    """Map each id that is a commit of this clone to the whole id."""
    wanted = list(filter(_COMMIT_ID.fullmatch, set(ids)))
    if not wanted or repo.ask("rev-parse", "--git-dir") is None:
        return {}
    answers = map(str.split, repo.run("cat-file", "--batch-check", feed=wanted).split("\n"))
    return {id_: answer[0] for id_, answer in zip(wanted, answers, strict=True) if answer[1] == "commit"}


def _inline(row: Row, id_: str) -> Row:
    if not any(row.fields.get(name) for name in ("title", "body", "message", "commits", "diff")):
        raise row.error(f"'{id_}' is not the id of a commit in this clone, and the row has no title, body or diff")
    return row


def _labels_in(row: Row) -> list[str]:
    cell = row.fields.get("labels") or []
    if isinstance(cell, str):
        try:
            cell = json.loads(cell) if re.match(r"""\s*\[\s*["'\]]""", cell) else _SEPARATOR.split(cell)
        except (ValueError, RecursionError) as error:
            raise row.error("'labels' starts as a list but is not JSON; separate the names with commas") from error
    if not isinstance(cell, list) or not all(isinstance(name, str) for name in cell):
        raise row.error("'labels' must be a list of names, or names separated by commas")
    names = list(filter(None, map(str.strip, cell)))
    if not all(map(is_name, names)):
        raise row.error(f"a label must be one line of at most {MAX_NAME} characters")
    return names


def _agreed(by_annotator: dict[str, list[str]]) -> list[str]:
    """Keep the labels that at least half of the annotators gave."""
    counts = Counter(name for names in by_annotator.values() for name in set(map(str.casefold, names)))
    return [
        name for names in by_annotator.values() for name in names if 2 * counts[name.casefold()] >= len(by_annotator)
    ]


def _changes(repo: Repository, sources: list[str | Row]) -> Iterator[Change]:
    ids = [source for source in sources if isinstance(source, str)]
    commits = read_commits(repo, ids) if ids else iter(())
    return (next(commits) if isinstance(source, str) else change_of(source) for source in sources)
