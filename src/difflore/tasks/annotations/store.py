"""Annotators' choices, on the disk before they are acknowledged."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from difflore.files import StrPath
from difflore.tasks.annotations.choice import Action, Choice, Subject, timestamp
from difflore.tasks.annotations.database import reading, writing

_COLUMNS = "id, annotator, action, type, labels, mode, time"
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM choices)"
_OLDEST_FIRST = "ORDER BY time, number"


class Store:
    """The file appears with the first choice. Any number of threads and processes may use it, and nothing is closed.

    Every method raises StoreError if the file is damaged, too new or cannot be written.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)

    def add(self, choice: Choice, subject: Subject | None = None) -> Choice:
        """Store a choice, and return it as stored. It replaces the annotator's earlier one until `undo`."""
        with writing(self.path) as database:
            query = (
                "SELECT max(time) FROM choices WHERE id = ?1 UNION SELECT max(time) FROM choices WHERE annotator = ?2"
            )
            latest = max(time or "" for (time,) in database.execute(query, (choice.id, choice.annotator)))
            if latest >= choice.time:  # a clock that is behind must not make the new choice lose
                choice = replace(choice, time=timestamp(datetime.fromisoformat(latest) + timedelta(microseconds=1)))
            _insert(database, choice, subject)
        return choice

    def merge(
        self, choices: Iterable[Choice], subjects: Mapping[str, Subject], plain: Iterable[Choice] = ()
    ) -> tuple[int, int]:
        """Store all of the choices that change something, or none on failure.

        One of the `plain` choices withdraws a correction with its annotator and time, of which it is a newer copy.
        Return how many were added, and how many were outdated: unlike the annotator's standing choice, and older.
        """
        outdated = 0
        with writing(self.path) as database:
            same = "id = ? AND annotator = ? AND time = ?"
            added = {each for each in plain if _withdraw(database, same, each.id, each.annotator, each.time)}
            standing = {each.key: each for each in _select(database, "1")}
            for choice in choices:
                old = standing.get(choice.key)
                if old and replace(choice, time=old.time) == old:
                    continue
                if old and choice.time < old.time:
                    outdated += choice not in added
                    continue
                _insert(database, choice, subjects.get(choice.id))
                standing[choice.key] = choice
                added.add(choice)
        return len(added), outdated

    def undo(self, annotator: str) -> Choice | None:
        """Take back the annotator's latest choice and return it, or None if there is none."""
        with writing(self.path) as database:
            row = database.execute(
                f"SELECT number, {_COLUMNS} FROM choices WHERE annotator = ? AND NOT undone"
                " ORDER BY time DESC, number DESC LIMIT 1",
                (annotator,),
            ).fetchone()
            if row is None:
                return None
            database.execute(f"UPDATE choices SET undone = 1, revision = {_NEXT_REVISION} WHERE number = ?", row[:1])
        return _choice(*row[1:])

    def withdraw(self, id_: str) -> bool:
        """Turn a change's corrections into plain annotations, so that the model answers again. Say if it had any."""
        with writing(self.path) as database:
            return _withdraw(database, "id = ?", id_)

    def choices(self, *, annotator: str | None = None, id_: str | None = None) -> list[Choice]:
        """Return the choices that stand, oldest first: for a change, each annotator's last and last correction."""
        wanted = {name: value for name, value in (("annotator", annotator), ("id", id_)) if value is not None}
        with reading(self.path) as database:
            found = _select(database, " AND ".join(f"{name} = ?" for name in wanted) or "1", *wanted.values())
        last = {each.key: each for each in found}
        return [each for each in found if last[each.key] is each]

    def corrections(self) -> dict[str, Choice]:
        """Return each corrected change's latest correction, whoever made it."""
        with reading(self.path) as database:
            return {each.id: each for each in _select(database, "corrects")}

    def annotators(self) -> dict[str, int]:
        """Return each annotator's name, with the number of changes that they have decided on."""
        query = "SELECT annotator, count(DISTINCT id) FROM choices WHERE NOT undone GROUP BY annotator"
        with reading(self.path) as database:
            return dict(database.execute(query))

    def subjects(self) -> dict[str, Subject]:
        with reading(self.path) as database:
            rows = database.execute("SELECT id, title, repo, record FROM subjects")
            return {id_: Subject(title, repo, record and json.loads(record)) for id_, title, repo, record in rows}

    def changed_since(self, revision: int, annotator: str) -> tuple[int, dict[str, Action | None]]:
        """Return the store's revision, and the annotator's last action on each change touched after `revision`."""
        with reading(self.path) as database:
            (newest,) = database.execute("SELECT coalesce(max(revision), 0) FROM choices").fetchone()
            rows = database.execute(
                "SELECT id, action, undone FROM choices INDEXED BY by_change WHERE annotator = ?2 AND id IN"
                " (SELECT id FROM choices INDEXED BY by_revision WHERE revision > ?1 AND annotator = ?2)"
                " ORDER BY undone DESC, time, number",
                (revision, annotator),
            )
            return newest, {id_: None if undone else action for id_, action, undone in rows}


def _select(database: sqlite3.Connection, condition: str, *values: str) -> list[Choice]:
    query = f"SELECT {_COLUMNS} FROM choices WHERE {condition} AND NOT undone {_OLDEST_FIRST}"
    return [_choice(*row) for row in database.execute(query, values)]


def _withdraw(database: sqlite3.Connection, condition: str, *values: str) -> bool:
    update = f"UPDATE choices SET mode = 'annotation', corrects = 0, revision = {_NEXT_REVISION}"
    return database.execute(f"{update} WHERE {condition} AND corrects AND NOT undone", values).rowcount > 0


def _choice(id_: str, annotator: str, action: Action, type_: str | None, labels: str | None, *rest: str) -> Choice:
    return Choice(id_, annotator, action, type_, None if labels is None else tuple(json.loads(labels)), *rest)  # type: ignore[arg-type]


def _insert(database: sqlite3.Connection, choice: Choice, subject: Subject | None) -> None:
    labels = None if choice.labels is None else json.dumps(choice.labels)
    database.execute(
        f"INSERT INTO choices ({_COLUMNS}, corrects, revision) VALUES (?, ?, ?, ?, ?, ?, ?, ?, {_NEXT_REVISION})",
        (choice.id, choice.annotator, choice.action, choice.type, labels, choice.mode, choice.time, choice.corrects),
    )
    if subject and subject != Subject():  # the newest wins, as a record may be edited under its id
        values = choice.id, subject.title, subject.repo, subject.record and json.dumps(subject.record)
        database.execute("INSERT OR REPLACE INTO subjects VALUES (?, ?, ?, ?)", values)
