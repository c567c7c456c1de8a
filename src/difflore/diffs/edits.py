"""A file's diff as edits: blocks of changed lines, sorted into code, comments and definitions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import log2

from difflore.change import FileDiff, Hunk
from difflore.diffs.languages import Language, is_import, language_of
from difflore.diffs.roles import Role, role_of
from difflore.diffs.symbols import Definition, find_definition, find_test_name

NOISE: frozenset[Role] = frozenset({"lock", "generated", "asset"})

_WEIGHTS: dict[Role, float] = {
    "source": 1.0,
    "build": 0.7,
    "ci": 0.7,
    "config": 0.6,
    "docs": 0.5,
    "example": 0.5,
    "test": 0.4,
    "changelog": 0.3,
    "asset": 0.1,
    "generated": 0.05,
    "lock": 0.03,
}
_LAYOUT = re.compile(r"[\s;,]+")
_TRIPLE_QUOTE = re.compile("\"\"\"|'''")
_PROSE = re.compile(r"(?:[A-Za-z][a-z']*[,.]? ){5}")
_PYTHON_STATEMENT = re.compile(r"(?:if|elif|for|while|return|assert|raise|with|not|and|or|from|yield)\b|.*[=(\[]")


@dataclass(frozen=True, slots=True)
class Line:
    """A changed line, stripped, and its indentation."""

    text: str
    indent: int
    comment: bool


@dataclass(slots=True)
class Block:
    """Lines removed and added at one place. `above` holds the unchanged lines before it, nearest last."""

    above: list[str]
    removed: list[Line] = field(default_factory=list)
    added: list[Line] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Side:
    """What stands only in the old file or only in the new one. Lines that merely moved are left out."""

    code: list[str]
    comments: list[str]
    imports: list[str]
    definitions: dict[str, Definition]
    tests: list[str]


@dataclass(frozen=True, slots=True)
class FileEdits:
    file: FileDiff
    role: Role
    language: Language
    blocks: list[Block]
    old: Side
    new: Side
    reformatted: bool

    @property
    def defined(self) -> list[Definition]:
        return [each for name, each in self.new.definitions.items() if name not in self.old.definitions]

    @property
    def undefined(self) -> list[Definition]:
        return [each for name, each in self.old.definitions.items() if name not in self.new.definitions]

    @property
    def redefined(self) -> list[Definition]:
        return [each for name, each in self.new.definitions.items() if name in self.old.definitions]

    @property
    def only_comments(self) -> bool:
        sides = (self.old, self.new)
        return any(side.comments for side in sides) and not any(side.code or side.imports for side in sides)


def weight(file: FileDiff) -> float:
    """How likely a file is to hold the point of its change, from its role and size."""
    return _WEIGHTS[role_of(file.path)] * (3 + log2(1 + min(file.added + file.removed / 2, 500)))


def by_weight(files: Iterable[FileDiff]) -> list[FileDiff]:
    return sorted(files, key=lambda file: (-weight(file), file.path))


def read_edits(file: FileDiff, max_lines: int) -> FileEdits:
    """Read about the first `max_lines` changed lines of a file. Lock and generated files are not read."""
    role, language = role_of(file.path), language_of(file.path)
    blocks: list[Block] = []
    for block in (block for hunk in file.hunks if role not in NOISE for block in _blocks(hunk, language, max_lines)):
        blocks.append(block)
        max_lines -= len(block.added) + len(block.removed)
        if max_lines <= 0:
            break
    removed = [line for block in blocks for line in block.removed]
    added = [line for block in blocks for line in block.added]
    reformatted = bool(blocks) and file.status == "modified" and all(map(is_layout, blocks))
    if reformatted:
        removed = added = []
    old, new = _side(removed, added, language), _side(added, removed, language)
    return FileEdits(file, role, language, blocks, old, new, reformatted)


def is_layout(block: Block) -> bool:
    """Whether a block only moves white space, separators or the style of quotes."""
    old, new = ("".join(line.text for line in lines).replace("'", '"') for lines in (block.removed, block.added))
    return _LAYOUT.sub("", old) == _LAYOUT.sub("", new) if old and new else old == new


def _blocks(hunk: Hunk, language: Language, max_lines: int) -> Iterator[Block]:
    above = [hunk.heading] if hunk.heading else []
    block: Block | None = None
    docstrings, in_docstring = language.name == "python", False
    for raw in hunk.lines:
        mark, text = raw[0], raw[1:].strip()
        comment = text.startswith(language.comments) or text == "*"
        if docstrings:
            comment = comment or in_docstring or bool(_PROSE.match(text) and not _PYTHON_STATEMENT.match(text))
            if mark != "-" and len(_TRIPLE_QUOTE.findall(text)) == 1:
                # A hunk may begin inside a docstring: bare quotes open one only after a signature.
                before = block.added[-1].text if block and block.added else "".join(above[-1:])
                in_docstring = comment and not in_docstring and (len(text) > 3 or before.endswith(":"))
                in_docstring = in_docstring and text.startswith(language.comments)
        if mark == " ":
            if block:
                yield block
                above, block = (
                    above[-20:] + [" " * line.indent + line.text for line in block.added if line.text],
                    None,
                )
            if text:
                above.append(raw[1:].rstrip())
            continue
        block = block or Block(above)
        lines = block.added if mark == "+" else block.removed
        if len(lines) < max_lines:
            lines.append(Line(text, len(raw) - 1 - len(raw[1:].lstrip()), comment))
    if block:
        yield block


def _side(lines: list[Line], others: list[Line], language: Language) -> Side:
    side = Side([], [], [], {}, [])
    unmatched = Counter(line.text for line in others)
    for line in lines:
        text = line.text
        if unmatched.get(text):
            unmatched[text] -= 1
        elif line.comment:
            side.comments.append(text)
        elif language.definitions and is_import(text):
            side.imports.append(text)
        elif text:
            side.code.append(text)
            if definition := find_definition(text, language):
                side.definitions.setdefault(definition.name, definition)
            elif test := find_test_name(text):
                side.tests.append(test)
    return side
