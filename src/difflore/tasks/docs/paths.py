"""Links and paths in pages that lead to a file or folder which a change removed or moved."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from difflore.change import Change
from difflore.diffs.languages import language_of
from difflore.diffs.roles import role_of
from difflore.tasks.docs.finding import Finding
from difflore.tasks.docs.mentions import current_passages
from difflore.tasks.docs.names import Name, is_compound
from difflore.tasks.docs.project import Project
from difflore.tasks.docs.survivors import absent
from difflore.tasks.docs.words import Sieve

_PATH = re.compile(r"(?:\w+://)?[\w.%@+/-]*[\w/]")
_LINK_START = re.compile(r"(?:\]\(<?|\]: +|(?:href|src)=[\"']|(?:include|image|figure)::? ?|link:|xref:)$")
_RST_LINK_END = re.compile(r"(?:#[^>]*)?>`_")
_FOR_CONTRIBUTORS = re.compile(r"contribut|building|hacking|releasing|maintain|developing", re.I)
_BUILT = re.compile(r"\.(?:so|dll|dylib|exe|a|o|class|wasm)$")
_WORKFLOW = re.compile(r"/actions/workflows/([\w.-]+)$")
_ON_FORGE = re.compile(r"\w+://[^/]+/[^/]+/[^/]+/(?:-/)?(?:blob|tree|raw)/(?:main|master|HEAD)/(?P<path>.+)")


@dataclass(frozen=True, slots=True)
class Move:
    """`new` is None for a removal."""

    old: str
    new: str | None
    kind: str
    change: str


def moves_of(change: Change) -> Iterator[Move]:
    """Yield the files that a change removed or renamed, and each folder above them."""
    for file in change.files:
        if file.status in ("deleted", "renamed"):
            old, new = (file.old_path, file.path) if file.status == "renamed" else (file.path, "")
            yield Move(old, new or None, "file", change.id)
            while "/" in old:
                (old, old_name), (new, new_name) = posixpath.split(old), posixpath.split(new)
                new = new if old_name == new_name else ""
                yield Move(old, new or None, "folder", change.id)


def stale_paths(moves: Iterable[Move], project: Project) -> Iterator[Finding]:
    """`moves` come newest first."""
    latest: dict[str, Move] = {}
    for move in moves:
        latest.setdefault(move.old, move)
    if not latest:
        return
    listing = "".join(f"/{path}/\n" for path in project.files)
    present = {*project.files, *(folder for path in project.files for folder in _folders(path))}
    gone: dict[str, list[Move]] = {}
    for move in latest.values():
        if move.old not in present:
            gone.setdefault(posixpath.basename(move.old), []).append(move)
    sieve = Sieve(gone)
    found = [each for page, text in project.pages.items() for each in _references(page, text, gone, sieve, listing)]
    # Where code names the path too, it is a file that the product makes or looks for.
    unsure = {Name(written, "file") for _, _, written, _, sure in found if not sure}
    unknown = {name.text for name in absent(unsure, project)}
    for page, line, written, move, sure in found:
        if sure or written in unknown:
            yield Finding(page, line, move.old, "stale", move.kind, move.old, move.change, _end(move, latest, present))


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _end(move: Move, moves: dict[str, Move], present: set[str]) -> str | None:
    """Follow a file through each of its renames."""
    path = move.new
    for _ in moves:
        if path is None or path in present or path not in moves:
            break
        path = moves[path].new
    return path if path in present else None


def _references(
    page: str, text: str, gone: dict[str, list[Move]], sieve: Sieve, listing: str
) -> Iterator[tuple[str, int, str, Move, bool]]:
    names = sieve.passed(unquote(text))  # links spell spaces and other scripts with percent signs
    for passage in current_passages(page, text) if names else ():
        for number, line in enumerate(passage.lines, passage.line):
            decoded = unquote(line)
            for match in _PATH.finditer(line) if any(name in decoded for name in names) else ():
                written = unquote(match[0]).rstrip("/").removesuffix("/badge.svg")
                linked = not passage.code and _is_link_target(line, match)
                for move in gone.get(posixpath.basename(written), ()):
                    if _leads_to(move, written, page, linked):
                        yield page, number, written, move, True
                    elif passage.code and listing.count(f"/{posixpath.basename(written)}/") > 1:
                        break  # a common file name in an example
                    elif not linked and _spells(move, written.removeprefix("./"), page, listing):
                        yield page, number, written.removeprefix("./"), move, False
                        break


def _is_link_target(line: str, path: re.Match[str]) -> bool:
    return bool(
        _LINK_START.search(line[max(path.start() - 12, 0) : path.start()]) or _RST_LINK_END.match(line, path.end())
    )


def _leads_to(move: Move, written: str, page: str, linked: bool) -> bool:
    if workflow := _WORKFLOW.search(written):
        return move.old == f".github/workflows/{workflow[1]}"
    if address := _ON_FORGE.fullmatch(written):
        return address["path"] == move.old and "/" in move.old
    target = posixpath.normpath(posixpath.join("/", posixpath.dirname(page), written))
    return linked and target == f"/{move.old}"


def _spells(move: Move, written: str, page: str, listing: str) -> bool:
    """Whether text that is no link can only mean the old path."""
    if not f"/{move.old}".endswith(f"/{written}") or f"/{written}/" in listing:
        return False
    whole = written == move.old
    if move.kind == "folder":
        return whole and "/" in written
    # Tutorials tell of the reader's own setup.py, workflows and src/locales/en.po.
    stem, dot, _ = posixpath.basename(written).rpartition(".")
    role = role_of(move.old)
    if _BUILT.search(written):
        return False
    if whole and (dot or "/" in written):
        return role not in ("ci", "build", "config", "lock") or bool(_FOR_CONTRIBUTORS.search(page))
    is_code = role in ("source", "test") and bool(language_of(move.old).definitions)
    return is_code and (is_compound(stem) or ("/" in written and role == "source"))
