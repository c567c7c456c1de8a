"""The changed lines of a file, by their places."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from difflore.change import FileDiff


@dataclass(frozen=True, slots=True)
class Line:
    """The line `file.hunks[hunk].lines[index]`, without its sign.

    `number` counts in the new file for a `+`, and in the old one for a `-`.
    """

    path: str
    sign: Literal["+", "-"]
    number: int
    text: str
    hunk: int
    index: int


def changed_lines(file: FileDiff) -> Iterator[Line]:
    for place, hunk in enumerate(file.hunks):
        old, new = hunk.old_start, hunk.new_start
        for index, line in enumerate(hunk.lines):
            if line[0] == "+":
                yield Line(file.path, "+", new, line[1:], place, index)
            elif line[0] == "-":
                yield Line(file.path, "-", old, line[1:], place, index)
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
