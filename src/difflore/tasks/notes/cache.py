"""What was learned of each commit, kept under the git directory. Losing it costs only time."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from difflore.sources.git import Repository

# Raise the number when the shape of a value changes.
FILE_NAME = "notes-1.sqlite"
_SELECT = "SELECT json_group_object(key, json(value)) FROM answers WHERE key IN (SELECT value FROM json_each(?))"
_SCHEMA = "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID"


def cache_path(repo: Repository) -> Path:
    return repo.cache_folder() / FILE_NAME


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


class Cache:
    """JSON values by key. With no path, or one that cannot be written, it remembers nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        if self._path is None or not self._path.is_file():
            return {}
        try:
            with closing(sqlite3.connect(self._path)) as database:
                found: dict[str, Any] = json.loads(database.execute(_SELECT, [json.dumps(list(keys))]).fetchone()[0])
                return found
        except sqlite3.OperationalError:  # locked, unreadable or still empty
            return {}
        except (sqlite3.DatabaseError, ValueError):  # damaged: start again
            with suppress(OSError):
                self._path.unlink()
            return {}

    def put(self, values: Mapping[str, object]) -> None:
        if self._path is None or not values:
            return
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(exist_ok=True)
            with closing(sqlite3.connect(self._path)) as database, database:
                database.execute(_SCHEMA)
                rows = ((key, json.dumps(value)) for key, value in values.items())
                database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
