"""An ordered parallel map that holds only a few results at a time."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import TypeVar

# Unlike the standard library's, these workers do not run the caller's script again, so it needs no __main__ guard.
from loky import ProcessPoolExecutor, cpu_count

from difflore.errors import DiffloreError

T = TypeVar("T")
R = TypeVar("R")

_WATCH_SECONDS = 0.5


def map_ahead(function: Callable[[T], R], items: Iterable[T], jobs: int | None) -> Iterator[tuple[T, Future[R]]]:
    """Yield each item with the finished future of `function(item)`, run in one of `jobs` processes."""
    jobs = jobs or cpu_count()
    pending: deque[tuple[T, Future[R]]] = deque()
    pool = ProcessPoolExecutor(jobs, initializer=_follow_parent, initargs=(os.getpid(),))

    def oldest() -> tuple[T, Future[R]]:
        if isinstance(error := pending[0][1].exception(), BrokenExecutor):
            raise error
        return pending.popleft()

    try:
        for item in items:
            pending.append((item, pool.submit(function, item)))
            if len(pending) > 3 * jobs:
                yield oldest()
        while pending:
            yield oldest()
    except BrokenExecutor as error:
        raise DiffloreError("a worker process was killed, perhaps for memory; run again with fewer jobs") from error
    finally:
        for _, future in pending:
            future.cancel()
        pool.shutdown()


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
