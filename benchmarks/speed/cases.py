"""What is timed, and the taking of turns."""

import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import KW_ONLY, dataclass, field
from importlib.util import find_spec
from shutil import which

Turn = Callable[[], None]


class JobError(Exception):
    """What was being timed did not work, so its time means nothing."""


@dataclass(frozen=True)
class Target:
    """The most that a job may take, in times a peer's time, at the case's first size or another."""

    name: str
    peer: str
    ratio: float
    size: int = 0


@dataclass
class Samples:
    size: int
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)  # of each process and its children, set-up included
    peak_mb: float = 0

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


@dataclass
class Job(ABC):
    """One way to do a case's work. `needs` are the modules or programs without which it is left out."""

    name: str
    _: KW_ONLY
    peer: bool = False
    needs: tuple[str, ...] = ()
    target: Target | None = None

    @abstractmethod
    def open(self, samples: Samples) -> AbstractContextManager[Turn]:
        """Get ready, untimed. Each call of the turn adds to `samples`, which are whole once the context ends."""


@dataclass(frozen=True)
class Case:
    """`jobs` gives the same jobs for each size, peers first. `rate` says that a size a second is worth showing."""

    title: str
    unit: str
    sizes: Sequence[int]
    jobs: Callable[[int], Sequence[Job]]
    rate: bool = False
    budget: float = 2.5  # seconds of turns after which a job sits out


@dataclass
class Row:
    feature: str
    interface: str
    unit: str
    rate: bool
    peer: bool
    target: Target | None
    sizes: list[Samples] = field(default_factory=list)


@dataclass
class Results:
    rows: list[Row] = field(default_factory=list)
    not_installed: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def measure(self, case: Case, rounds: int) -> None:
        """Add the case's rows. All its jobs, at all its sizes, take turns, so that they meet the same noise."""
        rows: dict[str, Row] = {}
        with ExitStack() as stack:
            turns = []
            for size in case.sizes:
                for job in filter(self._is_installed, case.jobs(size)):
                    row = Row(case.title, job.name, case.unit, case.rate, job.peer, job.target)
                    rows.setdefault(job.name, row).sizes.append(samples := Samples(size))
                    turns.append(stack.enter_context(job.open(samples)))
            spent = dict.fromkeys(turns, 0.0)
            for turn in turns * rounds:
                if spent[turn] < case.budget:
                    start = time.perf_counter()
                    turn()
                    spent[turn] += time.perf_counter() - start
        self.rows += rows.values()

    def _is_installed(self, job: Job) -> bool:
        missing = [name for name in job.needs if not (which(name) or find_spec(name))]
        self.not_installed = sorted({*self.not_installed, *missing})
        return not missing
