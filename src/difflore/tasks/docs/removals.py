"""The names that a change took out of the code, and what it put in their place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from difflore.change import Change, FileDiff
from difflore.diffs.edits import Block, FileEdits, Line, read_edits
from difflore.diffs.languages import language_of
from difflore.diffs.roles import role_of
from difflore.diffs.symbols import split_words
from difflore.tasks.docs.names import Name, as_option, names_by_line

_TEST_SUPPORT = re.compile(r"(?:^|/)tests?[-_]\w+/|Tests?/|(?:^|[/.])test-d[/.]")
_ALL_LINES = 10**9
_MAX_COMPARED = 60
_SCHEMA = re.compile(r"(?:schema|action|defaults?|reference|config|settings)[^/]*\.(?:json|ya?ml|toml|conf)$")


@dataclass(frozen=True, slots=True)
class Removal:
    """A name that left one file. It may well live on in another."""

    name: Name
    source: str
    line: str
    block: Block
    change: str


def declares_names(path: str) -> bool:
    """Whether a file is part of the product, as opposed to its tests, docs and tooling."""
    role = role_of(path)
    if _TEST_SUPPORT.search(path):
        return False
    if role == "source" and language_of(path).definitions:
        return True
    return role in ("source", "config") and not path.startswith(".") and bool(_SCHEMA.search(path))


def whole_edits(file: FileDiff) -> FileEdits:
    return read_edits(file, _ALL_LINES)


def removed_names(change: Change) -> Iterator[Removal]:
    for file in change.files:
        if not (file.removed and declares_names(file.path)):
            continue
        edits = whole_edits(file)
        removed = set(edits.old.code)
        for block in edits.blocks:
            for line, names in names_by_line(block.removed, file.path, "".join(block.above[-1:])):
                for name in _with_options(names) if line.text in removed else ():
                    yield Removal(name, file.path, line.text, block, change.id)


def new_name(removal: Removal) -> str | None:
    """Return the name that took the old one's place: a like name on a like line, or any on the same line."""
    old, block = removal.name, removal.block
    known = {name.text for _, names in _named(block.removed, removal) for name in names}
    alone = len(block.removed) == len(block.added) == 1
    telling = any(map(str.isalpha, _without(old, removal.line)))  # unlike a bare entry of a list
    rivals = []
    for line, names in _named(block.added[:_MAX_COMPARED], removal):
        for name in names:
            if (name.kind, name.derived) == (old.kind, old.derived) and name.text not in known:
                frame = _likeness(_without(old, removal.line), _without(name, line.text))
                spelling = _likeness(old.text.lower().lstrip("-"), name.text.lower().lstrip("-"))
                if (frame >= 0.7 and spelling >= (0.55 if telling else 0.7)) or (alone and telling and frame >= 0.9):
                    rivals.append((frame + spelling, name.text))
    return max(rivals)[1] if rivals else None


def _with_options(names: list[Name]) -> Iterator[Name]:
    for name in names:
        yield name
        if name.kind in ("setting", "parameter") and "." not in name.text and not name.text.isupper():
            yield Name(as_option(name.text), "option", public=False, derived=True)


def _named(lines: list[Line], removal: Removal) -> Iterator[tuple[Line, Iterator[Name]]]:
    above = "".join(removal.block.above[-1:])
    return ((line, _with_options(names)) for line, names in names_by_line(lines, removal.source, above))


def _without(name: Name, line: str) -> str:
    return re.sub("[-_]?".join(map(re.escape, split_words(name.text))), "", line, flags=re.I)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio()
