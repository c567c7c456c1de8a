"""An ordered parallel map that holds only a few results at a time."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

# Unlike the standard library's, these workers do not run the caller's script again, so it needs no __main__ guard.
from loky import ProcessPoolExecutor, cpu_count

from difflore.errors import DiffloreError

T = TypeVar("T")
R = TypeVar("R")

MAX_JOBS = 32  # or one a core, if that is more

_WATCH_SECONDS = 0.5


class Workers(Protocol):
    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, Future[R]]]:
        """Yield each item with the finished future of `function(item)`."""


@dataclass(frozen=True, slots=True)
class Processes:
    """`jobs` processes on this machine, or one a core."""

    jobs: int | None = None

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, Future[R]]]:
        jobs = min(self.jobs or cpu_count(), max(MAX_JOBS, cpu_count()))
        with ProcessPoolExecutor(jobs, initializer=_follow_parent, initargs=(os.getpid(),)) as pool:
            try:
                with _deaf_to_ctrl_c():  # workers inherit this, or they would print tracebacks while they start
                    pool.submit(bool)
                yield from in_order(lambda item: pool.submit(function, item), items, lambda: 3 * jobs)
            except BrokenExecutor as error:
                problem = "a worker process was killed, perhaps for memory; run again with fewer jobs"
                raise DiffloreError(problem) from error
            except BaseException:  # such as Ctrl-C, which must not wait for the work under way
                pool.shutdown(kill_workers=True)
                raise


def in_order(
    submit: Callable[[T], Future[R]], items: Iterable[T], ahead: Callable[[], int]
) -> Iterator[tuple[T, Future[R]]]:
    """Yield each item with its finished future, while up to `ahead()` later ones are under way."""
    pending: deque[tuple[T, Future[R]]] = deque()

    def oldest() -> tuple[T, Future[R]]:
        if isinstance(error := pending[0][1].exception(), BrokenExecutor):
            raise error
        return pending.popleft()

    for item in items:
        pending.append((item, submit(item)))
        while len(pending) > ahead():
            yield oldest()
    while pending:
        yield oldest()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # no other may change a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
