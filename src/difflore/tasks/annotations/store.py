"""Annotators' choices, on the disk before they are acknowledged."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType

from difflore.errors import UsageError
from difflore.files import StrPath
from difflore.tasks.annotations.choice import Action, Choice, Subject, timestamp
from difflore.tasks.annotations.database import reading, writing

_COLUMNS = "id, annotator, action, type, labels, mode, time"
_REVISION = "SELECT coalesce(max(revision), 0) FROM choices"
_NEXT_REVISION = f"({_REVISION}) + 1"
_OLDEST_FIRST = "ORDER BY time, number"


class Store:
    """The file appears with the first choice. Any number of threads and processes may use it, and nothing is closed.

    Every method raises StoreError if the file is damaged, too new or cannot be written.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)

    def add(self, choice: Choice, subject: Subject | None = None, *, again: bool = False) -> Choice:
        """Store a choice, and return it as stored. It replaces the annotator's earlier one until `undo`.

        `again` says that an earlier try got no answer: if that one was stored, it is returned.
        """
        with writing(self.path) as database:
            if again and (last := _last(database, choice.annotator)) and _is_same(choice, last[1]):
                return last[1]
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
                if old and _is_same(choice, old):
                    continue
                if old and choice.time < old.time:
                    outdated += choice not in added
                    continue
                _insert(database, choice, subjects.get(choice.id))
                standing[choice.key] = choice
                added.add(choice)
        return len(added), outdated

    def undo(self, annotator: str, time: str | None = None) -> Choice | None:
        """Take back the annotator's latest choice and return it, or None if there is none.

        With the `time` of that choice, a second try takes back no other.
        """
        with writing(self.path) as database:
            last = _last(database, annotator)
            if last is None or (time and not _select(database, "annotator = ? AND time = ?", annotator, time)):
                return None
            number, choice = last
            if time in (None, choice.time):
                database.execute(
                    f"UPDATE choices SET undone = 1, revision = {_NEXT_REVISION} WHERE number = ?", [number]
                )
                return choice
        raise UsageError("a later choice was made under this name in another window")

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

    def corrections(self) -> Mapping[str, Choice]:
        """Return each corrected change's latest correction, whoever made it. Asking again is cheap."""
        with reading(self.path) as database:
            (revision,) = database.execute(_REVISION).fetchone()
            # Every write raises the revision. The rest tells apart a file that was put in this one's place.
            file = self.path.stat() if revision else None
        return _corrections(self.path, revision, file and (file.st_ino, file.st_mtime_ns, file.st_ctime_ns))

    def labels(self) -> set[str]:
        """Return the repository's labels that annotators have given, and not undone."""
        with reading(self.path) as database:
            lists = database.execute("SELECT DISTINCT labels FROM choices WHERE labels IS NOT NULL AND NOT undone")
            return {label for (text,) in lists for label in json.loads(text)}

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
            (newest,) = database.execute(_REVISION).fetchone()
            rows = database.execute(
                "SELECT id, action, undone FROM choices INDEXED BY by_change WHERE annotator = ?2 AND id IN"
                " (SELECT id FROM choices INDEXED BY by_revision WHERE revision > ?1 AND annotator = ?2)"
                " ORDER BY undone DESC, time, number",
                (revision, annotator),
            )
            return newest, {id_: None if undone else action for id_, action, undone in rows}


@lru_cache(maxsize=1)
def _corrections(path: Path, *_state: object) -> Mapping[str, Choice]:
    with reading(path) as database:
        return MappingProxyType({each.id: each for each in _select(database, "corrects")})


def _is_same(choice: Choice, stored: Choice) -> bool:
    return replace(choice, time=stored.time) == stored


def _last(database: sqlite3.Connection, annotator: str) -> tuple[int, Choice] | None:
    query = f"SELECT number, {_COLUMNS} FROM choices WHERE annotator = ? AND NOT undone ORDER BY time DESC, number DESC"
    row = database.execute(f"{query} LIMIT 1", [annotator]).fetchone()
    return (row[0], _choice(*row[1:])) if row else None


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
