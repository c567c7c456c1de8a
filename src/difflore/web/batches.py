"""Requests that arrive together share one call, and so its git processes and its pass of the model."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKERS = 2  # one reads from git while the other is in the model


class Batcher(Generic[Item, Result]):
    """`job` returns a result for each item. Nothing waits for company: a batch is what came while workers were busy."""

    def __init__(self, job: Callable[[list[Item]], list[Result]]) -> None:
        self._job = job
        self._waiting: SimpleQueue[tuple[Item, Future[Result]]] = SimpleQueue()
        self._pool = ThreadPoolExecutor(_WORKERS)

    def __call__(self, item: Item) -> Result:
        future: Future[Result] = Future()
        self._waiting.put((item, future))
        self._pool.submit(self._take)
        return future.result()

    def _take(self) -> None:
        batch = []
        with suppress(Empty):
            while True:
                batch.append(self._waiting.get_nowait())
        if batch:
            self._run(batch)

    def _run(self, batch: list[tuple[Item, Future[Result]]]) -> None:
        try:
            answers = list(zip(batch, self._job([item for item, _ in batch]), strict=True))
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:  # one request's failure must not be another's
                for each in batch:
                    self._run([each])
        else:
            for (_, future), result in answers:
                future.set_result(result)
