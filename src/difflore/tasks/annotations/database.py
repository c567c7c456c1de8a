"""The annotations file: its schema and transactions. It holds people's work, so it is never rebuilt."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from difflore.errors import DiffloreError, UsageError

FORMAT = 1
WAIT_SECONDS = 15

_APPLICATION = 0x64666C61  # "dfla"
# Choices are only added or marked undone. Either gives the row the next `revision`.
_SCHEMA = (
    """CREATE TABLE choices (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL, annotator TEXT NOT NULL, action TEXT NOT NULL, type TEXT,
        labels TEXT, mode TEXT NOT NULL, time TEXT NOT NULL, corrects INTEGER NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL)""",
    "CREATE INDEX by_change ON choices (id)",
    "CREATE INDEX by_annotator ON choices (annotator, time)",
    "CREATE INDEX by_revision ON choices (revision)",
    "CREATE INDEX corrections ON choices (time) WHERE corrects AND NOT undone",
    "CREATE TABLE subjects (id TEXT PRIMARY KEY, title TEXT NOT NULL, repo TEXT NOT NULL, record TEXT)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


class StoreError(DiffloreError):
    """The annotations file is damaged, too new, locked or cannot be written."""


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield one consistent view. Nothing is created, and a store that does not exist yet reads as empty."""
    with _explained(path):
        if path.exists():
            # Not "ro", which could not roll back what a killed writer left. SQLite reads a read-only file anyway.
            with closing(_connect(path, "rw")) as database:
                database.execute("BEGIN")
                if _has_schema(database, path):
                    yield database
                    return
        with closing(sqlite3.connect(":memory:")) as database:
            _create(database)
            yield database


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """When the block ends, all of it is on the disk; if it fails, none of it."""
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(_connect(path, "rwc")) as database:
            # A rollback journal, since a write-ahead log cannot be read in a read-only folder or over a network.
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            with database:
                if not _has_schema(database, path):
                    _create(database)
                yield database


def verify(path: Path) -> None:
    """Read every page, so that no new work goes into a file whose damage would show only at the export."""
    with reading(path) as database:
        if database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise _damaged(path)


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    name = quote(os.fsencode(path), safe="")  # SQLite refuses the host that `as_uri` makes of a Windows share
    return sqlite3.connect(f"file:{name}?mode={mode}", WAIT_SECONDS, isolation_level=None, uri=True)


def _create(database: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        database.execute(statement)


def _has_schema(database: sqlite3.Connection, path: Path) -> bool:
    application, version, tables, page_bytes = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master), (SELECT * FROM pragma_page_size)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or version or tables):
        return False
    if path.stat().st_size % page_bytes:  # SQLite would read what was cut from the last page as zeros
        raise _damaged(path)
    if application != _APPLICATION:
        raise StoreError(f"{path} is not a difflore annotations file; move it away")
    if version != FORMAT:
        raise StoreError(
            f"{path} is in annotations format {version} and this difflore reads {FORMAT}; upgrade difflore"
        )
    return True


def _damaged(path: Path) -> StoreError:
    return StoreError(
        f"the annotations in {path} are damaged; restore a copy, or move the file away and import an export"
    )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (json.JSONDecodeError, UnicodeDecodeError, UsageError) as error:  # a stored value that no choice could have
        raise _damaged(path) from error
    except (sqlite3.DatabaseError, OSError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise _damaged(path) from error
        raise StoreError(f"cannot use the annotations in {path}: {getattr(error, 'strerror', error)}") from error
