"""What a mining run has read and written so far, kept on disk so that it can resume in flat memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from difflore.errors import DiffloreError
from difflore.training.dataset import parts_in

_FORMAT = 1
_TABLES = f"""
CREATE TABLE IF NOT EXISTS commits (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS contents (fingerprint BLOB PRIMARY KEY, split TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS parts (number INTEGER PRIMARY KEY, rows INTEGER);
CREATE TABLE IF NOT EXISTS places (url TEXT PRIMARY KEY COLLATE NOCASE, time TEXT);
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
PRAGMA user_version = {_FORMAT};
"""


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def has(self, id_: str) -> bool:
        """Whether a commit or a pull request has been read. Forges ignore the case of an address."""
        return bool(self._db.execute("SELECT 1 FROM commits WHERE id = ?", (id_.lower(),)).fetchone())

    def add(self, id_: str) -> bool:
        """Note a change as read, and return whether it is new."""
        return bool(self._db.execute("INSERT OR IGNORE INTO commits VALUES (?)", (id_.lower(),)).rowcount)

    def add_content(self, fingerprint: bytes, split: str) -> str | None:
        """Note a change's content, and return the split that already holds it, if any."""
        row = self._db.execute("SELECT split FROM contents WHERE fingerprint = ?", (fingerprint,)).fetchone()
        if not row:
            self._db.execute("INSERT INTO contents VALUES (?, ?)", (fingerprint, split))
        return row[0] if row else None

    def add_part(self, rows: int) -> int:
        """Return the number of a new part. After a kill, the same number comes again."""
        return self._db.execute("INSERT INTO parts (rows) VALUES (?)", (rows,)).lastrowid or 0

    def keeps(self, name: str, value: str) -> bool:
        """Record a setting on first sight, and return whether it still has that value."""
        self._db.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", (name, value))
        return bool(self._db.execute("SELECT value = ? FROM settings WHERE name = ?", (value, name)).fetchone()[0])

    def place(self, url: str) -> str | None:
        """How far a forge's list of pull requests has been read."""
        row = self._db.execute("SELECT time FROM places WHERE url = ?", (url,)).fetchone()
        return row[0] if row else None

    def set_place(self, url: str, time: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO places VALUES (?, ?)", (url, time))

    def last_part(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM parts").fetchone()[0])

    def rows(self) -> int:
        return int(self._db.execute("SELECT total(rows) FROM parts").fetchone()[0])

    def commit(self) -> None:
        self._db.commit()


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    """Open a data set's ledger, shutting other runs out until the block ends."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "_ledger.sqlite"  # Parquet readers pass over names that start with an underscore
    has_parts, no_ledger = bool(parts_in(folder)), f"{folder} holds Parquet files but no ledger"
    if not path.exists() and has_parts:
        raise DiffloreError(f"{no_ledger}; mine into a new folder")
    if not path.exists() and any(folder.glob("[!._]*")):  # Parquet readers would take those files for parts
        raise DiffloreError(f"{folder} holds other files and is no data set; mine into a new folder")
    try:
        with closing(sqlite3.connect(path, timeout=0)) as db:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.executescript("BEGIN EXCLUSIVE; COMMIT")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) not in (0, _FORMAT):
                raise DiffloreError(f"{folder} was mined by a newer difflore")
            if not version and has_parts:
                raise DiffloreError(f"{no_ledger}: {path.name} is empty; mine into a new folder")
            db.executescript(_TABLES)
            yield Ledger(db)
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        raise DiffloreError(f"another run is mining into {folder}" if busy else f"{path}: {error}") from error
