"""Whether a name still exists somewhere in a project's code. Comments do not keep a name alive."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from difflore.diffs.languages import language_of
from difflore.diffs.symbols import split_words
from difflore.tasks.docs.names import Name
from difflore.tasks.docs.project import Project
from difflore.tasks.docs.words import Sieve

_DOCSTRING = re.compile(r'^[ \t]*r?""".*?"""|""".*?"""', re.S | re.M)


class Search:
    """Looks for some names in revision after revision, and reads no blob again that holds none of them."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._spelled: dict[str, list[Name]] = {}
        for name in set(names):
            for spelling in set(_spellings(name)):
                self._spelled.setdefault(spelling, []).append(name)
        self._sieve = Sieve(self._spelled)
        self._passed: dict[str, list[str]] = {}

    def absent(self, names: Iterable[Name], project: Project, likely: Iterable[str] = ()) -> set[Name]:
        """Return the names that no code holds. The `likely` files are searched first, which usually settles it."""
        wanted = set(names)
        for paths in (likely, None):
            if not wanted:
                break
            spellings = {spelling for name in wanted for spelling in _spellings(name)}
            blobs = ((path, project.files.get(path, "")) for path in (project.code if paths is None else paths))
            unsure = (
                path for path, blob in blobs if blob not in self._passed or spellings.intersection(self._passed[blob])
            )
            for path, text in project.read(unsure):
                if (blob := project.files[path]) not in self._passed:
                    self._passed[blob] = self._sieve.passed(text)
                for spelling in self._passed[blob]:
                    if not wanted.isdisjoint(self._spelled[spelling]) and _in_code(spelling, path, text):
                        wanted.difference_update(self._spelled[spelling])
                if not wanted:
                    break
        return wanted


def absent(names: Collection[Name], project: Project, likely: Iterable[str] = ()) -> set[Name]:
    return Search(names).absent(names, project, likely)


def _spellings(name: Name) -> Iterator[str]:
    yield name.text
    bare = name.text.removeprefix("--")
    if name.kind == "option":
        for each in {bare, bare.removeprefix("no-")}:
            yield from (f"--{each}", f"--[no-]{each}", f'"{each}"', f"'{each}'")
            if name.derived:
                yield from _styles(each)
    elif name.kind in ("setting", "parameter"):
        yield from _styles(bare)
        if name.text.isupper() and "_" in bare:  # a variable's prefix is often added at run time
            yield from (f"{quote}{bare.partition('_')[2]}{quote}" for quote in "\"'")
        if name.text.isupper() and bare.count("_") > 1:
            yield from _styles(bare.partition("_")[2])
            if bare.count("_") > 2:  # or its suffix
                yield from _styles(bare.partition("_")[2].rpartition("_")[0])
        if "." in bare:  # or a key's section
            yield bare.rpartition(".")[2]


def _styles(name: str) -> Iterator[str]:
    words = split_words(name) or [name]
    pascal = "".join(map(str.capitalize, words))
    yield from ("_".join(words), "-".join(words), "_".join(words).upper(), pascal, pascal[0].lower() + pascal[1:])
    yield from (f"get{pascal}", f"set{pascal}", f"is{pascal}")


@lru_cache(maxsize=1)
def _without_docstrings(text: str) -> str:
    return _DOCSTRING.sub(lambda string: "" if string[0][0] in " \tr" else string[0], text)


def _in_code(spelling: str, path: str, text: str) -> bool:
    language = language_of(path)
    if language.name == "python":
        text = _without_docstrings(text)
    tail = r"[\w-]" if spelling.startswith("--") else r"\w"
    for match in re.finditer(rf"{re.escape(spelling)}(?!{tail})", text):
        start = match.start()
        if start and spelling[0].isalnum() and (text[start - 1].isalnum() or text[start - 1] == "_"):
            continue
        lead = text[text.rfind("\n", 0, start) + 1 : start].lstrip()
        if not lead.startswith(language.comments):
            return True
    return False
