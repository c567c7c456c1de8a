"""Spark as a source of workers. Each batch is a job of one task, so batches finish, fail and are retried singly."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from py4j.protocol import Py4JError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException

from difflore.errors import DiffloreError, UsageError
from difflore.progress import Report
from difflore.training.mining.workers import R, T, in_order

MAX_BATCHES_AHEAD = 256

SPARK_ERRORS = (Py4JError, PySparkException)

_MASTER = re.compile(r"local(?:\[(?:\*|[1-9]\d*)(?:, ?\d+)?\])?|yarn|spark://(?:[^\s/,]+:\d+,?)+|k8s://\S+")
_CAUSE = re.compile(r"^(?:Caused by: |: )?(?:[\w.]+(?:Error|Exception)): (.+)", re.MULTILINE)
_SETTINGS = {"spark.log.level": "FATAL", "spark.ui.showConsoleProgress": "false"}
# Spark would otherwise listen on every interface, with no password, though nothing else takes part.
_LOCAL = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1", "spark.ui.enabled": "false"}
_ADDRESS = "SPARK_LOCAL_IP"


@contextmanager
def open_spark(master: str, progress: Report) -> Iterator[SparkContext]:
    """Connect, and check that a worker has this version of difflore."""
    if not _MASTER.fullmatch(master):
        raise UsageError(f"'{master}' is not a Spark master, such as spark://HOST:7077, yarn or local[4]")
    if not shutil.which("java", path=f"{home}/bin" if (home := os.environ.get("JAVA_HOME")) else None):
        raise DiffloreError("Spark needs Java 17 or later; put java on the PATH, or set JAVA_HOME")
    progress(f"waiting for a worker of {master}")
    local = master.startswith("local")
    settings, before = _SETTINGS | (_LOCAL if local else {}), os.environ.get(_ADDRESS)
    try:
        if local:  # Java reads it as it starts, and would otherwise pick an outward address as its own
            os.environ[_ADDRESS] = _LOCAL["spark.driver.host"]
        context = SparkContext(master, "difflore mine", conf=SparkConf().setAll(list(settings.items())))
    except (*SPARK_ERRORS, ValueError) as error:
        raise DiffloreError(f"cannot start Spark on {master}: {_reason(error)}") from error
    finally:
        os.environ.pop(_ADDRESS, None)
        os.environ.update({} if before is None else {_ADDRESS: before})
    try:
        context.pythonExec = os.environ.get("PYSPARK_PYTHON", sys.executable)
        _run_job(context, bool, None)
        yield context
    except (*SPARK_ERRORS, BrokenExecutor) as error:
        raise DiffloreError(f"Spark failed on {master}: {_reason(error)}") from error
    finally:
        context.stop()


@dataclass(frozen=True, slots=True)
class Cluster:
    """At most `jobs` batches are under way, or else two for each core that the cluster has at the time."""

    context: SparkContext
    jobs: int | None = None

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, Future[R]]]:
        def ahead() -> int:
            return self.jobs - 1 if self.jobs else min(2 * self.context.defaultParallelism, MAX_BATCHES_AHEAD)

        with ThreadPoolExecutor(self.jobs or MAX_BATCHES_AHEAD) as threads:
            try:
                yield from in_order(lambda item: threads.submit(_run_job, self.context, function, item), items, ahead)
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
                self.context.cancelAllJobs()


def _run_job(context: SparkContext, function: Callable[[T], R], item: T) -> R:
    try:
        return context.parallelize([item], 1).map(partial(_call, version("difflore"), function)).collect()[0]
    except SPARK_ERRORS as error:
        if "Job aborted due to stage failure: Task" in str(error):  # this batch failed on each of Spark's attempts
            raise DiffloreError(f"a Spark task failed: {_reason(error)}") from error
        raise BrokenExecutor(_reason(error)) from error


def _call(driver: str, function: Callable[[T], R], item: T) -> R:
    if (own := version("difflore")) != driver:
        raise DiffloreError(f"a worker has difflore {own}, and the driver {driver}")
    return function(item)


def _reason(error: Exception) -> str:
    """The innermost cause in a stack trace of Java's or Python's."""
    text = str(error).strip()
    if "stopped SparkContext" in text:
        return "the master does not answer, or has dropped this run"
    if "ModuleNotFoundError" in text:
        return "a worker's Python lacks difflore's 'spark' extra; install it there, or set PYSPARK_PYTHON"
    return [text.partition("\n")[0], *_CAUSE.findall(text)][-1][:400]
