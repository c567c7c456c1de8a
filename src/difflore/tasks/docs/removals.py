"""The names that a change took out of the code, and what it put in their place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from difflore.change import Change, FileDiff
from difflore.diffs.edits import Block, FileEdits, read_edits
from difflore.diffs.languages import language_of
from difflore.diffs.roles import role_of
from difflore.tasks.docs.names import Name, as_option, declared_names

_ALL_LINES = 10**9
_MAX_COMPARED = 60
_SCHEMA = re.compile(r"(?:schema|action|defaults?|reference|config|settings)[^/]*\.(?:json|ya?ml|toml|conf)$")


@dataclass(frozen=True, slots=True)
class Removal:
    """A name that left one file. It may well live on in another."""

    name: Name
    edits: FileEdits
    change: str


def declares_names(path: str) -> bool:
    """Whether a file is part of the product, as opposed to its tests, docs and tooling."""
    role = role_of(path)
    if role == "source" and language_of(path).definitions:
        return True
    return role in ("source", "config") and not path.startswith(".") and bool(_SCHEMA.search(path))


def whole_edits(file: FileDiff) -> FileEdits:
    return read_edits(file, _ALL_LINES)


def removed_names(change: Change) -> Iterator[Removal]:
    for file in change.files:
        if file.removed and declares_names(file.path):
            edits = whole_edits(file)
            for line in edits.old.code:
                for name in declared_names(line, edits.language):
                    yield Removal(name, edits, change.id)
                    if name.kind in ("setting", "parameter") and "." not in name.text and not name.text.isupper():
                        yield Removal(Name(as_option(name.text), "option", False, False), edits, change.id)


def new_name(removal: Removal) -> str | None:
    """Return the name that took the old one's place on an otherwise similar line."""
    rivals = [pair for block in removal.edits.blocks for pair in _rivals(removal, block)]
    likeness, name = max(rivals, default=(0.0, None))
    return name if likeness >= 1.3 else None


def _rivals(removal: Removal, block: Block) -> Iterator[tuple[float, str]]:
    old, edits = removal.name, removal.edits
    before = "\n".join(line.text for line in block.removed)

    def names(line: str) -> Iterator[tuple[str, str]]:
        for name in declared_names(line, edits.language):
            if name.kind == old.kind:
                yield name.text, name.text
            elif old.kind == "option" and not old.spelled and name.kind in ("setting", "parameter"):
                yield name.text, as_option(name.text)

    olds = [(line.text, raw) for line in block.removed for raw, text in names(line.text) if text == old.text]
    for old_line, old_raw in olds[:1]:
        # A line that alone replaces another is likelier its successor than one of many.
        alone = 0.3 if len(block.removed) == len(block.added) == 1 else 0.0
        for line in block.added[:_MAX_COMPARED]:
            for raw, text in () if line.comment else names(line.text):
                if not re.search(rf"(?<![\w-]){re.escape(raw)}(?![\w-])", before):
                    frame = _likeness(old_line.replace(old_raw, ""), line.text.replace(raw, ""))
                    yield frame + _likeness(old_raw.lower(), raw.lower()) + alone * (frame == 1), text


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio()
