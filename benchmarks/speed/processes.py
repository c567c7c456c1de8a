"""Jobs that are a whole process, or a call in a process of its own."""

import os
import shlex
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from .cases import Job, JobError, Samples, Target, Turn

DIFFLORE = Path(sysconfig.get_path("scripts"), "difflore")
PROGRAMS = Path(__file__).with_name("programs")
PYTHON = (sys.executable, "-P")  # import nothing from the clone, or from beside the program
LOAD_CLASSIFIER = "label(difflore.Change(title='Handle it differently'))"  # vague, so that both its models load


@dataclass
class Launch:
    """A command that runs for as long as a context. Afterwards its `seconds` are known."""

    command: Sequence[object]
    folder: Path | None
    codes: tuple[int, ...] = (0,)
    seconds: float = 0

    @contextmanager
    def running(self, samples: Samples, *, piped: bool = True) -> Iterator["subprocess.Popen[str]"]:
        """Wait at the end for the command, whose stdin is closed, and note its peak memory."""
        words = list(map(str, self.command))
        with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile("w+", errors="replace") as errors:
            launcher = [sys.executable, "-I", "-S", str(PROGRAMS / "launch.py"), report.name, *words]
            pipe = subprocess.PIPE if piped else subprocess.DEVNULL
            with subprocess.Popen(
                launcher, cwd=self.folder, stdin=pipe, stdout=pipe, stderr=errors, text=True, process_group=0
            ) as process:
                try:
                    yield process
                except BaseException:
                    if process.poll() is None:
                        interrupt(process)
                        raise
                    if process.returncode in self.codes:  # else its own last words say more
                        raise
            if process.returncode not in self.codes:
                errors.seek(0)
                cause = errors.read().strip().rpartition("\n")[2]
                raise JobError(f"{shlex.join(words)} ended with {process.returncode}: {cause}")
            self.seconds, cpu, peak = map(float, report.read().split())
            samples.cpu_seconds.append(cpu)
            samples.peak_mb = max(samples.peak_mb, peak / 1e6)


def interrupt(process: "subprocess.Popen[str]") -> None:
    os.killpg(process.pid, signal.SIGINT)


def read_line(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    if not (line := process.stdout.readline()):
        process.wait()
        raise JobError("a process ended before it had answered")
    return line


@dataclass
class Command(Job):
    """A whole process, with its output dropped. `before` and `after` are not timed."""

    command: Sequence[object]
    folder: Path | None = None
    _: KW_ONLY
    codes: tuple[int, ...] = (0,)
    before: Callable[[], object] = lambda: None
    after: Callable[[], object] = lambda: None

    def open(self, samples: Samples) -> nullcontext[Turn]:
        def turn() -> None:
            self.before()
            launch = Launch(self.command, self.folder, self.codes)
            with launch.running(samples, piped=False) as process:
                process.wait()
            samples.seconds.append(launch.seconds)
            self.after()

        return nullcontext(turn)


@dataclass
class Call(Job):
    """A Python statement, in a process that has run `setup`. Its time is multiplied by `scale`."""

    statement: str
    setup: str
    folder: Path | None = None
    scale: float = 1

    @contextmanager
    def open(self, samples: Samples) -> Iterator[Turn]:
        def turn() -> None:
            print(file=process.stdin, flush=True)
            samples.seconds.append(float(read_line(process)) * self.scale)

        command = (*PYTHON, PROGRAMS / "repeat.py", self.setup, self.statement)
        with Launch(command, self.folder).running(samples) as process:
            read_line(process)
            yield turn


def cli(folder: Path, *words: object, shown: str = "", target: Target | None = None) -> Command:
    """`difflore WORDS`. `shown` are further options, which also name the row."""
    name = f"CLI `{shown}`" if shown else "CLI"
    return Command(name, (DIFFLORE, *words, *shown.split()), folder, target=target)


def library(folder: Path, call: str, *, warm: str = "", name: str = "library") -> Call:
    """`difflore.CALL`, once the same call or the cheaper `warm` has loaded the models."""
    return Call(name, f"difflore.{call}", f"import difflore; difflore.{warm or call}", folder)


def git(folder: Path, name: str, *words: object) -> Command:
    """`name` is the start of the command."""
    return Command(f"`git {name}`", ("git", *name.split(), *words), folder, peer=True)


NUMPY = Command("`import numpy`", (*PYTHON, "-c", "import numpy"), peer=True)
