"""Results to stdout, warnings and progress to stderr. Users' text never reaches a terminal as control codes."""

import errno
import io
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from difflore.progress import Report

_CONTROLS = dict.fromkeys((*range(32), *range(127, 160), *range(8234, 8239), *range(8294, 8298)), "�")
_IN_LINE = _CONTROLS | dict.fromkeys(map(ord, "\t\n\r"), " ")
_IN_TEXT = _CONTROLS | {ord("\t"): "\t", ord("\n"): "\n", ord("\r"): ""}
_LOG_SECONDS = 10

Cell = str | tuple[str, str]


@contextmanager
def standard_streams() -> Iterator[None]:
    """Like git, write UTF-8 and LF on any system. A closed or full stream makes no noise when Python exits."""
    sys.stdout, sys.stderr = streams = [stream or io.StringIO() for stream in (sys.stdout, sys.stderr)]
    for stream in streams:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        yield
    finally:
        for stream in streams:
            try:
                stream.flush()
            except OSError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def reader_left(error: OSError) -> bool:
    """Whether stdout is a closed pipe. Windows calls that an invalid argument, so there one more write tells."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
        try:
            print(flush=True)
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)


def warn(message: str) -> None:
    with suppress(OSError):  # a log that nobody reads must not cost the result
        print(f"difflore: {message.translate(_IN_LINE)}", file=sys.stderr, flush=True)


def warning(problem: str) -> None:
    warn(f"warning: {problem}")


def warn_incomplete(id_: str, gaps: Iterable[str]) -> None:
    for gap in gaps:
        warning(f"{short_id(id_)}: {gap}")


def short_id(id_: str) -> str:
    import re

    return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{32,56}\b", r"\1", id_)


def print_text(text: str) -> None:
    print(text.translate(_IN_TEXT))


def print_json(result: object) -> None:
    """Print a dataclass as one line of JSON."""
    import dataclasses
    import json

    print(json.dumps(dataclasses.asdict(result)))  # type: ignore[call-overload]


def print_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Print aligned columns, each line cut to a terminal's width. A cell is text, or text and a Rich style."""
    table = [
        [(name, "bold") for name in header],
        *([(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows),
    ]
    widths = [max(_width(row[column][0]) for row in table) for column in range(len(header) - 1)]

    def aligned(row: list[tuple[str, str]]) -> list[tuple[str, str]]:
        while row[1:] and not row[-1][0].strip():  # no line ends in spaces
            row = row[:-1]
        pairs = zip(row[:-1], widths, strict=False)
        return [*((text + " " * (width - _width(text) + 2), style) for (text, style), width in pairs), row[-1]]

    print_lines(map(aligned, table))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text.translate(_IN_LINE))


def print_lines(lines: Iterable[Sequence[tuple[str, str]]]) -> None:
    """Print lines made of texts and their Rich styles. Rich loads only for a terminal, and cuts them to fit."""
    safe = ([(text.translate(_IN_LINE), style) for text, style in line] for line in lines)
    if not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        sys.stdout.writelines("".join(text for text, _ in line) + "\n" for line in safe)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console()
    for line in safe:
        console.print(Text.assemble(*line), no_wrap=True, overflow="ellipsis")


@contextmanager
def progress(*, every_line: bool = False) -> Iterator[Report]:
    """Show the latest line beside a spinner; in a log, print a line now and then."""
    if sys.stderr.isatty() and not every_line:
        with ExitStack() as stack:
            spinner = cache(lambda: stack.enter_context(_spinner()))  # Rich loads only once there is a line to show
            yield lambda line: spinner()(line)
        return
    logged_at = -float(_LOG_SECONDS)

    def log(line: str) -> None:
        nonlocal logged_at
        if every_line or time.monotonic() - logged_at >= _LOG_SECONDS:
            logged_at = time.monotonic()
            warn(line)

    yield log


@contextmanager
def _spinner() -> Iterator[Report]:
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda line: status.update(Text(line.translate(_IN_LINE)))
