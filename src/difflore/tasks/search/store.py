"""The index: its schema, its transactions, and what happens when it is busy or outdated."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from difflore.errors import DiffloreError
from difflore.progress import Report

# Raise this with any change to the schema or to how stored values are computed.
FORMAT = 1

# An entry is a commit or a merged pull request. Entries are only ever added, numbered from 0.
_SCHEMA = {
    "facts": "(name TEXT PRIMARY KEY, value)",
    "entries": "(entry INTEGER PRIMARY KEY, id TEXT UNIQUE, number INTEGER, author TEXT, day TEXT)",
    "details": "(entry INTEGER PRIMARY KEY, record BLOB)",
    "postings": "(block INTEGER, term TEXT, list BLOB, PRIMARY KEY (block, term)) WITHOUT ROWID",
    "vectors": "(block INTEGER PRIMARY KEY, rows BLOB)",
    "paths": "(path TEXT, entry INTEGER, PRIMARY KEY (path, entry)) WITHOUT ROWID",
    "mentions": "(issue TEXT, entry INTEGER, closes INTEGER, PRIMARY KEY (issue, entry)) WITHOUT ROWID",
    "mainline": "(depth INTEGER PRIMARY KEY, id TEXT UNIQUE)",
}


class UnusableIndexError(DiffloreError):
    """The index file cannot serve this search."""


class Store:
    """One connection to the index. `stamp` names everything besides history that the contents depend on."""

    def __init__(self, connection: sqlite3.Connection, stamp: str, progress: Report) -> None:
        self.execute, self.executemany = connection.execute, connection.executemany
        self._connection, self._stamp, self._progress = connection, f"{FORMAT} {stamp}", progress

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._transaction("BEGIN"):
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of the block is written or none of it, even if the process is killed."""
        with self._transaction("BEGIN EXCLUSIVE"):
            if not self.is_usable():
                raise UnusableIndexError("another process is building it with other settings")
            yield

    def prepare(self, *, rebuild: bool = False) -> None:
        """Empty the index if it was made in another format, by another model or with other settings."""
        with self._transaction("BEGIN EXCLUSIVE"):
            if self.is_usable() and not rebuild:
                return
            self.execute("PRAGMA secure_delete = ON")  # the text of purged commits must not linger in free pages
            for (table,) in self.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                self.execute('DROP TABLE "{}"'.format(table.replace('"', '""')))
            for table, columns in _SCHEMA.items():
                self.execute(f"CREATE TABLE {table} {columns}")
            self.execute("CREATE INDEX numbered ON entries (number) WHERE number IS NOT NULL")
            self.set_fact("stamp", self._stamp)

    def is_usable(self) -> bool:
        has_facts = self.value("SELECT 1 FROM sqlite_master WHERE name = 'facts'")
        return bool(has_facts) and self.fact("stamp") == self._stamp

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of the first row, or None."""
        row = self.execute(query, values).fetchone()
        return row and row[0]

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.execute(query, values)]

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def entry_count(self) -> int:
        count: int = self.value("SELECT coalesce(max(entry) + 1, 0) FROM entries")
        return count

    def entry_of(self, id_: str) -> int | None:
        entry: int | None = self.value("SELECT entry FROM entries WHERE id = ?", id_)
        return entry

    def id_of(self, entry: int) -> str:
        id_: str = self.value("SELECT id FROM entries WHERE entry = ?", entry)
        return id_

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        while not self._begin(begin):  # short waits, since SQLite's own cannot be interrupted
            self._progress("waiting for another process that is using the search index")
        with self._connection:
            yield

    def _begin(self, begin: str) -> bool:
        try:
            self.execute(begin)
            self.value("SELECT count(*) FROM sqlite_master")  # a reader takes its lock only now
        except sqlite3.OperationalError as error:
            self._connection.rollback()
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            return False
        return True
