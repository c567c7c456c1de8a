"""The public names that a diff removes and adds."""

import re
from collections.abc import Iterable

from difflore.change import FileDiff
from difflore.diffs.languages import language_of
from difflore.diffs.roles import role_of
from difflore.diffs.symbols import Definition, find_definition

_PRIVATE_FOLDERS = frozenset({"internal", "private", "scripts", "tools", "bin"})
_MAX_INDENT = 4


def public_names(files: Iterable[FileDiff]) -> tuple[list[str], list[str]]:
    """Return the public names that a diff stops defining and using, and the names that it newly defines."""
    old: dict[str, bool] = {}
    new: dict[str, None] = {}
    used: list[str] = []
    for file in files:
        language = language_of(file.path)
        if role_of(file.path) != "source" or not language.definitions:
            continue
        for line in (line for hunk in file.hunks for line in hunk.lines if line[0] in "-+"):
            text = line[1:].lstrip()
            # Deeper than a class's members, a definition is a local one.
            found = find_definition(text, language) if len(line) - 1 - len(text) <= _MAX_INDENT else None
            if line[0] == "+":
                used.append(text)
                new |= {found.name: None} if found else {}
            elif found:
                old[found.name] = old.get(found.name) or _is_exported(found, file.path, language.name)
    gone = [name for name, public in old.items() if public and name not in new]
    words = set(re.findall(r"\w+", " ".join(used))) if gone else set()
    return [name for name in gone if name not in words], [name for name in new if name not in old]


def _is_exported(definition: Definition, path: str, language: str) -> bool:
    if not definition.public or _is_private(path) or language in ("r", "shell"):  # R exports in another file
        return False
    if language in ("c", "cpp"):
        return path.rpartition(".")[2].startswith("h")
    return definition.line.startswith("export ") or language not in ("javascript", "typescript")


def _is_private(path: str) -> bool:
    return any(part in _PRIVATE_FOLDERS or (part[0] == "_" and part[:2] != "__") for part in path.split("/"))
