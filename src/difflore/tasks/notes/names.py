"""The public names that a diff removes and adds."""

from collections.abc import Iterable

from difflore.change import FileDiff
from difflore.diffs.languages import language_of
from difflore.diffs.roles import role_of
from difflore.diffs.symbols import find_definition

_PRIVATE_FOLDERS = frozenset({"internal", "private", "scripts", "tools", "bin"})
_MAX_INDENT = 4


def public_names(files: Iterable[FileDiff]) -> tuple[list[str], list[str]]:
    """Return the public names that lose their definition in every file of the diff, and those that gain one."""
    sides: dict[str, dict[str, None]] = {"-": {}, "+": {}}
    for file in files:
        language = language_of(file.path)
        if role_of(file.path) != "source" or not language.definitions or _is_private(file.path):
            continue
        for line in (line for hunk in file.hunks for line in hunk.lines if line[0] in "-+"):
            text = line[1:].lstrip()
            # Deeper than a class's members, a definition is a local one.
            shallow = len(line) - 1 - len(text) <= _MAX_INDENT
            if shallow and (found := find_definition(text, language)) and (found.public or line[0] == "+"):
                sides[line[0]][found.name] = None
    old, new = sides["-"], sides["+"]
    return [name for name in old if name not in new], [name for name in new if name not in old]


def _is_private(path: str) -> bool:
    return any(part in _PRIVATE_FOLDERS or (part[0] == "_" and part[:2] != "__") for part in path.split("/"))
