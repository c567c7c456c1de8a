"""The page and line where a new name most likely belongs."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from itertools import chain
from math import log

from difflore.diffs.edits import Line
from difflore.diffs.patch import MAX_LINE_LENGTH
from difflore.diffs.symbols import split_words, stem
from difflore.tasks.docs.markup import read_passages
from difflore.tasks.docs.names import Name, is_compound, names_by_line
from difflore.tasks.docs.project import Project

_ABOUT_THE_PROJECT = ("contributing", "code_of_conduct", "security", "authors", "agents", "claude", ".github/")
_CONTENTS_ENTRY = re.compile(r"\s*(?:[-*+]|\d+[.)]) +\[.*\]\(#[^)]*\)\s*")


class Placer:
    """Prefers the page that documents a name's neighbours in its file, then the one that shares its rare words."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._neighbours: dict[str, set[Name]] = {}

    @cached_property
    def _pages(self) -> dict[str, str]:
        pages = self.project.pages
        manual = {path: text for path, text in pages.items() if not any(w in path.lower() for w in _ABOUT_THE_PROJECT)}
        return manual or pages

    @cached_property
    def _pages_by_stem(self) -> dict[str, list[list[str]]]:
        """For each stem, the pages of each word that has it."""
        index: dict[str, list[list[str]]] = {}
        for word, pages in self.project.pages_by_word.items():
            for each in _stems(word.decode()):
                index.setdefault(each, []).append(pages)
        return index

    @cached_property
    def _stems_of_path(self) -> dict[str, set[str]]:
        return {page: _stems(page) for page in self._pages}

    def place(self, name: Name, source: str, title: str) -> tuple[str, int]:
        neighbours = {
            each.text for each in self._declared_in(source) if (each.kind == "option") == (name.kind == "option")
        }
        topic = _stems(f"{name.text} {posixpath.splitext(posixpath.basename(source))[0]}")
        scores: Counter[str] = Counter()
        for neighbour in neighbours:
            naming = self._pages.keys() & self.project.pages_holding(neighbour)
            self._credit(scores, naming, 1.0 if is_compound(neighbour) else 0.3)
        scores = Counter({page: 3 * log(1 + score) for page, score in scores.items()})
        for word in topic | _stems(title):
            weight = 1.0 if word in topic else 0.3
            self._credit(scores, self._pages.keys() & chain(*self._pages_by_stem.get(word, ())), weight / 2)
            self._credit(scores, [page for page, stems in self._stems_of_path.items() if word in stems], weight)
        page = max(self._pages, key=lambda page: (round(scores[page], 6), "readme" in page.lower(), -len(page)))
        return page, self._line(page, neighbours, topic)

    def _credit(self, scores: Counter[str], pages: Collection[str], weight: float) -> None:
        for page in pages:
            scores[page] += weight * log(1 + len(self._pages) / len(pages))  # type: ignore[assignment]

    def _declared_in(self, source: str) -> set[Name]:
        if source not in self._neighbours:
            raw = (line for _, text in self.project.read([source]) for line in text.split("\n"))
            lines = (Line(line.strip()[:MAX_LINE_LENGTH], len(line) - len(line.lstrip()), False) for line in raw)
            names = (name for _, names in names_by_line(lines, source) for name in names)
            self._neighbours[source] = {name for name in names if name.public or name.kind == "setting"}
        return self._neighbours[source]

    def _line(self, page: str, neighbours: set[str], topic: set[str]) -> int:
        def fit(text: str) -> int:
            return 2 * any(each in text for each in neighbours if is_compound(each)) + len(topic & _stems(text))

        passages = [each for each in read_passages(page, self._pages[page]) if not _CONTENTS_ENTRY.fullmatch(each.text)]
        return max(passages, key=lambda passage: fit(passage.text) - passage.code).line if passages else 1


def _stems(text: str) -> set[str]:
    return {stem(word) for word in set(split_words(text)) if len(word) > 2}
