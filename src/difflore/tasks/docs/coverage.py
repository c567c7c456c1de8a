"""Whether a project's docs cover names like a new one. An application's manual names its options, but no classes."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from heapq import nsmallest
from typing import Literal

from difflore.diffs.edits import Line
from difflore.diffs.languages import Language, language_of
from difflore.diffs.patch import MAX_LINE_LENGTH
from difflore.diffs.symbols import find_definition
from difflore.tasks.docs.mentions import mentions
from difflore.tasks.docs.names import Name, names_by_line
from difflore.tasks.docs.project import Project
from difflore.tasks.docs.removals import declares_names

Sort = Literal["option", "setting", "member", "definition"]

CONTAINERS = frozenset({"class", "interface", "struct", "enum", "trait", "object", "protocol", "record", "actor"})

_FEWEST_PEERS = 10  # fewer show no habit of leaving such names out
_ENOUGH_PEERS = 30
_MAX_FILES = 50
_SHARE = 0.1
_INTERNAL = re.compile(r"(?:^|/)(?:internals?|impl|private|details?|scripts|tools|hack|build\w*|_[a-z]\w*)/", re.I)
_LONG_STRING = re.compile(r'""".*?"""', re.S)


def offers_names(path: str) -> bool:
    return declares_names(path) and not _INTERNAL.search(path)


def is_offered(declaration: Line, language: Language) -> bool:
    if language.name in ("javascript", "typescript"):
        is_member = declaration.indent > 0 and not re.search(r"\b(?:const|let|var|function) ", declaration.text)
        return is_member or "export" in declaration.text
    return language.name != "shell"


class Coverage:
    """Judges by the nearest names of the same sort, other than the `new` ones that are in question."""

    def __init__(self, project: Project, new: Collection[str], has_api_page: Callable[[str], bool]) -> None:
        self._project, self._new, self._has_api_page = project, new, has_api_page
        self._folders = {path: path.split("/")[:-1] for path in project.code if offers_names(path)}
        self._offered = cache(self._read_offered)
        self._nearest = cache(self._find_nearest)
        self._covers_sort = cache(self._judge)

    def covers(self, name: Name, source: str) -> bool:
        """The name may have moved to a file nearby. No file offers one that is local to a function."""
        homes = (path for path in self._nearest(source) if name in self._offered(path))
        home = next(homes, None)
        return home is not None and self._covers_sort(self._offered(home)[name], home)

    def _judge(self, sort: Sort, source: str) -> bool:
        peers: dict[str, bool] = {}
        for path in self._nearest(source):
            for name, its_sort in self._offered(path).items():
                if its_sort == sort and name.text not in self._new and not peers.get(name.text):
                    generated = sort in ("member", "definition") and self._has_api_page(path)
                    peers[name.text] = generated or self._is_named(name)
            if len(peers) >= _ENOUGH_PEERS:
                break
        return len(peers) < _FEWEST_PEERS or sum(peers.values()) >= _SHARE * len(peers)

    def _find_nearest(self, source: str) -> list[str]:
        def distance(path: str) -> tuple[bool, int, int, str]:
            shared = posixpath.commonprefix([self._folders[path], own])
            return path != source, -len(shared), len(self._folders[path]), path

        own = source.split("/")[:-1]
        return nsmallest(_MAX_FILES, self._folders, key=distance)

    def _is_named(self, name: Name) -> bool:
        pages = self._project.pages
        return any(any(mentions(name, page, pages[page])) for page in self._project.pages_holding(name.text))

    def _read_offered(self, path: str) -> dict[Name, Sort]:
        return {name: sort for _, text in self._project.read([path]) for name, sort in _offered_names(path, text)}


def _offered_names(path: str, text: str) -> Iterator[tuple[Name, Sort]]:
    """The public names of a whole file. A diff seldom shows that a definition stands inside an older function."""
    language = language_of(path)
    rows = ((raw.strip()[:MAX_LINE_LENGTH], raw) for raw in _LONG_STRING.sub('""', text).split("\n"))
    lines = (Line(bare, len(raw) - len(raw.lstrip()), bare.startswith(language.comments)) for bare, raw in rows)
    function: int | None = None
    for line, names in names_by_line(lines, path):
        if function is not None and line.indent <= function and line.text[0] not in "{)#":
            function = None
        for name in (each for each in names if each.public):
            if name.kind in ("option", "setting"):
                yield name, "option" if name.kind == "option" else "setting"
            elif function is None and is_offered(line, language):
                yield name, "member" if line.indent and name.kind not in CONTAINERS else "definition"
        if function is None and (found := find_definition(line.text, language)) and found.kind == "function":
            function = line.indent
