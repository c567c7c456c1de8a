"""Opening the index. It is only a cache: a damaged one is built again, and memory stands in for an unusable one."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from difflore.errors import DiffloreError
from difflore.progress import Report
from difflore.tasks.search.store import UnusableIndexError

Result = TypeVar("Result")
Job = Callable[[sqlite3.Connection], Result]

FILE_NAME = "search.sqlite"

_POLL_SECONDS = 0.5
_PAGE_BYTES = 16_384
_NO_FAULT_OF_THE_FILE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
# SQLite checks the shape of its pages and not the values in them, so damage also shows where a value is unpacked.
_SIGNS_OF_DAMAGE = (sqlite3.DatabaseError, zlib.error, LookupError, TypeError, ValueError)

_memory_lock = threading.Lock()


class _DamagedIndexError(UnusableIndexError):
    pass


def with_index(path: Path, job: Job[Result], warn: Report, *, must_write: bool) -> Result:
    """Run a job that may be started again, on the index at `path` or else, unless `must_write`, on a copy in memory."""
    try:
        return _on_disk(path, job, warn)
    except (UnusableIndexError, OSError) as error:
        problem = f"cannot use the search index {path}: {getattr(error, 'strerror', error)}"
        if must_write:
            raise DiffloreError(problem) from error
        warn(f"{problem}; indexing in memory, which each run repeats until you name a folder with --index")
    with _memory_lock:
        memory = _copy_in_memory(path.absolute())
        with suppress(_DamagedIndexError), _diagnosed():
            return job(memory)
        with closing(_connect(":memory:")) as empty:
            empty.backup(memory)
        return job(memory)


def _on_disk(path: Path, job: Job[Result], warn: Report) -> Result:
    def run() -> Result:
        with _diagnosed(), closing(_connect(path)) as connection:
            return job(connection)

    if path.parent.is_file():
        raise UnusableIndexError(f"{path.parent} is a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(_DamagedIndexError):
        return run()
    path.unlink(missing_ok=True)
    warn("the search index was damaged; building it again")
    return run()


@lru_cache(maxsize=1)
def _copy_in_memory(path: Path) -> sqlite3.Connection:
    """Start from as much as the file holds. The copy outlives the search, so that a server indexes only once."""
    memory = _connect(":memory:")
    with suppress(sqlite3.Error, OSError):
        if path.is_file():
            with closing(_connect(path)) as file:
                file.backup(memory)
    return memory


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, _POLL_SECONDS, isolation_level=None, check_same_thread=False)
    connection.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
    return connection


@contextmanager
def _diagnosed() -> Iterator[None]:
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NO_FAULT_OF_THE_FILE:
            raise UnusableIndexError(error) from error
        raise _DamagedIndexError("it is damaged") from error
