"""Public names that a feature added and that no page mentions."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from difflore.change import Change
from difflore.diffs.edits import FileEdits
from difflore.diffs.languages import extension_of
from difflore.tasks.docs.coverage import CONTAINERS, Coverage, is_offered, offers_names
from difflore.tasks.docs.cut_diffs import sides
from difflore.tasks.docs.finding import Finding
from difflore.tasks.docs.markup import FORMATS
from difflore.tasks.docs.mentions import pattern_of
from difflore.tasks.docs.names import Name, names_by_line
from difflore.tasks.docs.placement import Placer
from difflore.tasks.docs.project import Project
from difflore.tasks.docs.removals import whole_edits
from difflore.tasks.docs.survivors import Search
from difflore.tasks.docs.words import words_of

_UNDERSCORED = re.compile(r"(_[a-z]\w*)\.pyi?")
_GENERATED_PAGE = re.compile(r"^\s*(?:\.\. auto(?:module|class)::|:::) +([\w.]+)", re.M)


@dataclass(frozen=True, slots=True)
class Addition:
    name: Name
    source: str
    change: Change = field(compare=False)


def added_names(change: Change) -> Iterator[Addition]:
    for file in change.files:
        if file.added and offers_names(file.path):
            yield from (Addition(name, file.path, change) for name in _public_names(whole_edits(file)))


def undocumented_names(additions: list[Addition], project: Project) -> Iterator[Finding]:
    """`additions` come newest first, those of one change together."""
    if not additions or not project.pages:
        return
    from difflore.tasks.label import label_changes

    generated = _generated_modules(project)
    unnamed = [each for each in additions if not _is_mentioned(each.name, project)]
    unnamed = [each for each in unnamed if not _is_generated(each.source, generated)]
    unnamed = [each for each in unnamed if not _is_private_module(each.source, project)]
    search = Search(each.name for each in unnamed)
    gone = search.absent((each.name for each in unnamed), project, {each.source for each in unnamed})
    by_change = [list(run) for _, run in groupby((a for a in unnamed if a.name not in gone), lambda a: a.change.id)]
    labels = label_changes(run[0].change for run in by_change)
    coverage = Coverage(project, {each.name.text for each in unnamed}, lambda path: _is_generated(path, generated))
    placer, reported = Placer(project), set()
    for run, label in zip(by_change, labels, strict=True):
        for each in _really_new(run, project, search) if label.category == "new-features" else ():
            if each.name.text not in reported and coverage.covers(each.name, each.source):
                reported.add(each.name.text)
                page, line = placer.place(each.name, each.source, each.change.title)
                yield Finding(page, line, each.name.text, "undocumented", each.name.kind, each.source, each.change.id)


def _public_names(edits: FileEdits) -> Iterator[Name]:
    """Leave out what stands inside a new type or function: reporting the outer name is enough."""
    fresh = set(edits.new.code)
    for block in edits.blocks:
        outer: int | None = None
        for line, names in names_by_line(block.added, edits.file.path, "".join(block.above[-1:])):
            if outer is not None and line.indent <= outer and line.text[0] not in "{)":
                outer = None
            for name in names if line.text in fresh else ():
                if name.kind in ("option", "setting"):
                    yield from [name] if name.public else ()
                elif name.text in edits.new.definitions and outer is None:
                    outer = line.indent if name.kind in CONTAINERS or name.kind == "function" else None
                    if name.public and is_offered(line, edits.language):
                        yield name


def _is_mentioned(name: Name, project: Project) -> bool:
    return any(pattern_of(name.text).search(project.pages[page]) for page in project.pages_holding(name.text))


def _is_private_module(source: str, project: Project) -> bool:
    """Whether a Python module has a leading underscore, and its package does not import from it."""
    folder, file = posixpath.split(source)
    if not (module := _UNDERSCORED.fullmatch(file)):
        return False
    package = project.read([posixpath.join(folder, "__init__.py")])
    return not any(module[1].encode() in words_of(text) for _, text in package)


def _generated_modules(project: Project) -> set[str]:
    """An API page is named after its module, so one like `pkg.history.rst` is not among the project's `pages`."""
    texts = project.read(path for path in project.files if extension_of(path) in FORMATS)
    return {name for _, text in texts for name in _GENERATED_PAGE.findall(text)}


def _is_generated(source: str, modules: Iterable[str]) -> bool:
    """Whether Sphinx or mkdocstrings writes the page of a Python module."""
    dotted = "." + source.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return any(dotted.endswith(f".{module}") for module in modules)


def _really_new(run: list[Addition], project: Project, search: Search) -> list[Addition]:
    """Drop the names that only moved, or that another type already had."""
    before, _ = sides(run[0].change, project.reader)
    if before is None:
        return run
    new = search.absent((each.name for each in run), before, {each.source for each in run})
    return [each for each in run if each.name in new]
