"""A diff as runs of text with the kind of each. The page makes the elements, so no HTML is ever sent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import TextLexer, find_lexer_class_for_filename
from pygments.token import Token, _TokenType

from difflore.change import FileDiff, Hunk
from difflore.diffs.roles import role_of

MAX_HIGHLIGHTED = 600

_KINDS = (
    (Token.Comment, "comment"),
    (Token.String, "string"),
    (Token.Number, "number"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
    (Token.Name.Tag, "name"),
    (Token.Name.Decorator, "name"),
    (Token.Generic.Heading, "name"),
    (Token.Generic.Subheading, "name"),
)

Runs = list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class ShownHunk:
    """`marks` has a `+`, `-` or space for each of `lines`, and a line is runs of kind and text."""

    old_start: int
    new_start: int
    heading: str
    marks: str
    lines: list[Runs]


@dataclass(frozen=True, slots=True)
class ShownFile:
    """`missing` counts the changed lines that were too many to read."""

    path: str
    old_path: str
    status: str
    added: int
    removed: int
    binary: bool
    missing: int
    hunks: list[ShownHunk]


def highlighted(files: Iterable[FileDiff]) -> Iterator[ShownFile]:
    """Source files come first. Hunks past the first `MAX_HIGHLIGHTED` lines stay plain, to keep the wait short."""
    room = MAX_HIGHLIGHTED
    for file in sorted(files, key=lambda file: role_of(file.path) != "source"):
        hunks = []
        for hunk in file.hunks:
            hunks.append(_shown(hunk, file.name, room))
            room = max(room - len(hunks[-1].marks), 0)
        missing = max(file.added + file.removed - sum(len(hunk.marks.replace(" ", "")) for hunk in hunks), 0)
        yield ShownFile(file.path, file.old_path, file.status, file.added, file.removed, file.binary, missing, hunks)


def _shown(hunk: Hunk, name: str, room: int) -> ShownHunk:
    lines = hunk.lines
    marks = "".join(line[:1] or " " for line in lines)
    runs: list[Runs] = [[("", line[1:])] for line in lines]
    for side in "-+":  # each side is lexed as the text that it was
        indexes = [index for index, mark in enumerate(marks[:room]) if mark in (side, " ")]
        if side in marks[:room]:
            for index, lexed in zip(indexes, _lex(name, [lines[index][1:] for index in indexes]), strict=False):
                if "".join(text for _, text in lexed) == lines[index][1:]:  # some lexers drop or add characters
                    runs[index] = lexed
    return ShownHunk(hunk.old_start, hunk.new_start, hunk.heading, marks, runs)


def _lex(name: str, lines: list[str]) -> list[Runs]:
    lexed: list[Runs] = [[]]
    tokens = _lexer(name).get_tokens_unprocessed("\n".join(lines) + "\n")
    for kind, run in groupby(tokens, lambda token: _kind(token[1])):
        first, *others = "".join(token[2] for token in run).split("\n")
        lexed[-1].append((kind, first))
        lexed += [[(kind, text)] for text in others]
    return [[run for run in line if run[1]] for line in lexed]


@lru_cache(maxsize=4096)
def _lexer(name: str) -> Lexer:
    return (find_lexer_class_for_filename(name) or TextLexer)()


@lru_cache(maxsize=1024)
def _kind(token: _TokenType) -> str:
    return next((kind for parent, kind in _KINDS if token[: len(parent)] == parent), "")
