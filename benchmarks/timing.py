"""Timing that the benchmarks share. Rivals take turns in one run, so their ratio survives a busy machine."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping

DIFFLORE = (sys.executable, "-m", "difflore")


def seconds(job: Callable[[], object]) -> float:
    """Return the wall-clock time of one call."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def side_by_side(jobs: Mapping[str, Callable[[], object]], runs: int = 5, *, warm_up: bool = True) -> dict[str, float]:
    """Run the jobs in turn, `runs` times over, and return the median seconds of each."""
    for job in jobs.values() if warm_up else ():
        job()
    rounds = [{name: seconds(job) for name, job in jobs.items()} for _ in range(runs)]
    return {name: statistics.median(each[name] for each in rounds) for name in jobs}


def process(*command: object, codes: tuple[int, ...] = (0,)) -> Callable[[], float]:
    """Return a job that runs a command, drops its output and gives the peak MiB of its largest process."""

    def run() -> float:
        child = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in codes:
            raise subprocess.CalledProcessError(child.returncode, child.args)
        return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    return run


def report(title: str, times: Mapping[str, float], count: int | None = None, unit: str = "changes") -> None:
    """Print each time beside its ratio to the first. With `count`, also print a rate."""
    print(title)
    first, width = next(iter(times.values())), max(map(len, times))
    for name, taken in times.items():
        rate = f"  {count / taken:9,.1f} {unit}/s" if count else ""
        print(f"  {name:<{width}}  {taken:8.3f} s  {taken / first:7.2f}x{rate}", flush=True)
