"""Results to stdout, warnings and progress to stderr. Users' text never reaches a terminal as control codes."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from difflore.progress import Report

_CONTROLS = dict.fromkeys((*range(32), *range(127, 160), *range(8234, 8239), *range(8294, 8298)), "�")
_IN_LINE = _CONTROLS | dict.fromkeys(map(ord, "\t\n\r"), " ")
_IN_TEXT = _CONTROLS | {ord("\t"): "\t", ord("\n"): "\n", ord("\r"): ""}
_LOG_SECONDS = 10

Cell = str | tuple[str, str]


def warn(message: str) -> None:
    print(f"difflore: {message.translate(_IN_LINE)}", file=sys.stderr, flush=True)


def warn_incomplete(id_: str, gaps: Iterable[str]) -> None:
    for gap in gaps:
        warn(f"warning: {short_id(id_)}: {gap}")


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
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    styled = [
        [(name, "bold") for name in header],
        *([(c, "") if isinstance(c, str) else c for c in row] for row in rows),
    ]
    table = [[(text.translate(_IN_LINE), style) for text, style in row] for row in styled]
    widths = [max(cell_len(text) for text, _ in column) for column in zip(*table, strict=True)]
    console = Console(highlight=False)
    for row in table:
        cells = [
            (text + " " * (width - cell_len(text) + 2), style)
            for (text, style), width in zip(row[:-1], widths, strict=False)
        ]
        if console.is_terminal:
            console.print(Text.assemble(*cells, row[-1]), no_wrap=True, overflow="ellipsis")
        else:
            print("".join(text for text, _ in (*cells, row[-1])).rstrip())


def print_lines(lines: Iterable[Sequence[tuple[str, str]]]) -> None:
    """Print lines made of texts and their Rich styles. Rich loads only for a terminal, and cuts them to fit."""
    safe = [[(text.translate(_IN_LINE), style) for text, style in line] for line in lines]
    if not sys.stdout.isatty():
        sys.stdout.writelines("".join(text for text, _ in line) + "\n" for line in safe)
        return
    from rich.console import Console
    from rich.text import Text

    Console().print(Text("\n").join(Text.assemble(*line) for line in safe), no_wrap=True, overflow="ellipsis")


@contextmanager
def progress(*, every_line: bool = False) -> Iterator[Report]:
    """Show the latest line beside a spinner; in a log, print a line now and then."""
    if sys.stderr.isatty() and not every_line:
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            yield lambda line: status.update(Text(line.translate(_IN_LINE)))
        return
    logged_at = -float(_LOG_SECONDS)

    def log(line: str) -> None:
        nonlocal logged_at
        if every_line or time.monotonic() - logged_at >= _LOG_SECONDS:
            logged_at = time.monotonic()
            warn(line)

    yield log
