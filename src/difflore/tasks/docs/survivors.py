"""Whether a name still exists somewhere in a project's code. Comments do not keep a name alive."""

import re
from collections.abc import Iterable, Iterator

from difflore.diffs.languages import language_of
from difflore.diffs.symbols import split_words
from difflore.tasks.docs.names import Name
from difflore.tasks.docs.project import Project, words_of

_DOCSTRING = re.compile(r'^[ \t]*r?""".*?"""|""".*?"""', re.S | re.M)
_FEW_SPELLINGS = 24


def absent(names: Iterable[Name], project: Project, likely: Iterable[str] = ()) -> set[Name]:
    """Return the names that no code holds. The `likely` files are searched first, which usually settles it."""
    wanted = {name: tuple(_spellings(name)) for name in names}
    for paths in (likely, None):
        if not wanted:
            break
        for path, text in project.read(project.code if paths is None else paths):
            for name in list(_held(wanted, path, text)):
                del wanted[name]
            if not wanted:
                break
    return set(wanted)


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


def _held(wanted: dict[Name, tuple[str, ...]], path: str, text: str) -> Iterator[Name]:
    # With many names, one pass that lists the file's words beats a search for each.
    words = set(words_of(text)) if sum(map(len, wanted.values())) > _FEW_SPELLINGS else None
    for name, spellings in wanted.items():
        for spelling in spellings:
            possible = spelling in text if words is None else words.issuperset(words_of(spelling))
            if possible and _in_code(spelling, path, text):
                yield name
                break


def _in_code(spelling: str, path: str, text: str) -> bool:
    language = language_of(path)
    if language.name == "python":
        text = _DOCSTRING.sub(lambda string: "" if string[0][0] in " \tr" else string[0], text)
    tail = r"[\w-]" if spelling.startswith("--") else r"\w"
    for match in re.finditer(rf"{re.escape(spelling)}(?!{tail})", text):
        start = match.start()
        if start and spelling[0].isalnum() and (text[start - 1].isalnum() or text[start - 1] == "_"):
            continue
        lead = text[text.rfind("\n", 0, start) + 1 : start].lstrip()
        if not lead.startswith(language.comments):
            return True
    return False
