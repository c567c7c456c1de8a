"""The work queue behind the app. It opens with the first page, so that a server used only as an API stays idle."""

import os
import threading
from contextlib import ExitStack
from pathlib import Path

from difflore.sources.git import Repository
from difflore.tasks.annotations.queue import Queue
from difflore.tasks.annotations.sources import HistorySource, Source, history_ends


class Desk:
    """`source` is a revision or a range of the repository `repo`, or any other source of changes."""

    def __init__(self, source: str | Source, repo: Path) -> None:
        self.repo, self.is_history = repo, isinstance(source, str)
        self._source = source
        self._queue: Queue | None = None
        self._ends: tuple[str, ...] = ()
        self._lock, self._stack = threading.Lock(), ExitStack()

    @property
    def name(self) -> str:
        if isinstance(self._source, str):
            name = (Repository(self.repo).root or self.repo).resolve().name
        else:
            store = self._source.store_path
            name = store.name.rpartition(".annotations")[0] or store.parent.name
        return os.fsencode(name).decode(errors="replace")  # the same in every locale

    @property
    def queue(self) -> Queue:
        return self._queue or self.open()

    def open(self) -> Queue:
        """Return the queue, listing the history again if it has moved."""
        with self._lock:
            source = self._source
            ends = history_ends(Repository(self.repo), source) if isinstance(source, str) else ()
            if self._queue is None or ends != self._ends:
                queue = Queue(HistorySource(self.repo, source) if isinstance(source, str) else source)
                self.close()
                self._queue, self._ends = self._stack.enter_context(queue), ends
            return self._queue

    def close(self) -> None:
        self._stack.close()
