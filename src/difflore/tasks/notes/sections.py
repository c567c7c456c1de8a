"""The section of an entry: the built-in ones, or those of `.github/release.yml`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from difflore.errors import DiffloreError
from difflore.files import read_text
from difflore.sources.git import Repository
from difflore.tasks.notes.release import Entry

BUILT_IN = (
    "breaking",
    "security",
    "features",
    "fixes",
    "performance",
    "deprecated",
    "removed",
    "documentation",
    "other",
)
SECTION_OF = {
    "new-features": "features",
    "fix-bugs": "fixes",
    "documentation": "documentation",
    "non-functional": "other",
}

_FILES = (".github/release.yml", ".github/release.yaml")
_ADVISORY = re.compile(r"\b(?:CVE|RUSTSEC)-\d{4}-\d+|\bGHSA-\w{4}-")
# A clone holds no labels, so an entry bears those that projects commonly give to its type.
_LABELS = {
    "feat": "feat, feature, features, new feature, feature request, enhancement, enhancements, added, minor",
    "fix": "fix, fixes, fixed, bug, bugs, bugfix, bug fix, defect, patch",
    "docs": "doc, docs, documentation",
    "perf": "perf, performance, optimization, patch",
    "refactor": "refactor, refactoring, cleanup, internal, maintenance",
    "style": "style, cleanup, internal, maintenance",
    "test": "test, tests, testing, internal, maintenance",
    "build": "build, packaging, maintenance",
    "ci": "ci, github actions, internal, maintenance",
    "chore": "chore, internal, maintenance",
    "breaking": "breaking, breaking change, breaking changes, major",
    "security": "security",
    "deprecated": "deprecation, deprecated",
    "removed": "removal, removed",
    "bump": "dependencies, dependency, deps",
}
_BREAKS = re.compile(r"\bbreaking\b|\b(?:semver|version|bump|release) major\b|\bmajor (?:version|bump|release)\b")
_DENIED = re.compile(r"\b(?:no|non|not|maybe|possibl[ey]|potential(?:ly)?)\b")
_NAMESPACE = re.compile(r"^(?:type|kind|semver|category|pr|changelog|release|[ct]) ")


def built_in_section(entry: Entry) -> str:
    if entry.breaking:
        return "breaking"
    if entry.advisory or (entry.type != "docs" and _ADVISORY.search(f"{entry.scope} {entry.title}")):
        return "security"
    if entry.source != "author" and entry.type != "docs" and entry.title.startswith(("Deprecate ", "Deprecated ")):
        return "deprecated"
    removes = entry.title.startswith(("Remove", "Drop")) and (entry.removed or " support" in entry.title)
    if removes and entry.category == "non-functional" and entry.type not in ("test", "ci"):
        return "removed"
    return "performance" if entry.type == "perf" else SECTION_OF[entry.category]


def _plain(label: str) -> str:
    """`🐛 Type: Bug` and `kind/bug` are both `bug`."""
    words = _words(label)
    return _NAMESPACE.sub("", words) if words else label


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _says_breaking(text: str) -> bool:
    return bool(_BREAKS.search(_words(text))) and not _DENIED.search(_words(text))


def _labels_of(entry: Entry) -> set[str]:
    kinds = ("bump" if entry.includes else entry.type, built_in_section(entry))
    return {label for kind in kinds for label in _LABELS.get(kind, "*").split(", ")} | {"*", *map(_plain, entry.labels)}


@dataclass(frozen=True, slots=True)
class Exclusion:
    labels: frozenset[str] = frozenset()
    authors: frozenset[str] = frozenset()

    def holds(self, entry: Entry) -> bool:
        return (bool(self.labels) and not self.labels.isdisjoint(_labels_of(entry))) or self.holds_author(entry.author)

    def holds_labels(self, labels: Iterable[str]) -> bool:
        return not self.labels.isdisjoint(map(_plain, labels))

    def holds_author(self, author: str) -> bool:
        """A clone knows a login only where it is the author's name, or part of a no-reply address."""
        if not self.authors:
            return False
        name, _, address = author.lower().removesuffix(">").partition(" <")
        login = re.fullmatch(r"(?:\d+\+)?(.+)@users\.noreply\.github\.com", address)
        return any(each.removesuffix("[bot]") in self.authors for each in (name, login[1] if login else name))


@dataclass(frozen=True, slots=True)
class Category:
    title: str
    labels: frozenset[str]
    exclude: Exclusion


@dataclass(frozen=True, slots=True)
class Layout:
    categories: tuple[Category, ...] = ()
    exclude: Exclusion = Exclusion()

    def section_of(self, entry: Entry) -> str:
        if not self.categories:
            return built_in_section(entry)
        if entry.breaking:
            labels = {*_LABELS["breaking"].split(", "), *map(_plain, filter(self.declares_break, entry.labels))}
        else:  # labels that the change really has come before those of its type
            own = set(map(_plain, entry.labels))
            labels = own | {"*"} if any(each.labels & own for each in self.categories) else _labels_of(entry)
        fitting = (each for each in self.categories if each.labels & labels and not each.exclude.holds(entry))
        return next((each.title for each in fitting), "breaking" if entry.breaking else self._catch_all())

    def declares_break(self, label: str) -> bool:
        """Whether a label says so itself, or belongs to a category whose title does."""
        titles = (each.title for each in self.categories if _plain(label) in each.labels)
        return any(map(_says_breaking, (label, *titles)))

    def _catch_all(self) -> str:
        return next((each.title for each in self.categories if each.title.lower().startswith("other")), "other")

    def rank(self, entry: Entry) -> tuple[bool, int]:
        order = [*(each.title for each in self.categories), *BUILT_IN]
        return not entry.breaking, order.index(entry.section)


def load_layout(repo: Repository) -> Layout:
    """Read GitHub's release settings from the work tree, or in a bare repository from `HEAD`."""
    root = repo.root
    for name in _FILES:
        if root is None:
            text = repo.ask("cat-file", "blob", f"HEAD:{name}")
        else:
            text = read_text(root / name) if (root / name).is_file() else None
        if text is not None:
            return _parse(text, name)
    return Layout()


def _parse(text: str, name: str) -> Layout:
    import yaml

    try:
        changelog = _table(_table(yaml.load(text, yaml.BaseLoader), "the file").get("changelog"), "changelog")
        categories = [_table(each, "each category") for each in _list(changelog.get("categories"))]
        return Layout(tuple(map(_category, categories)), _exclusion(changelog))
    except yaml.YAMLError as error:
        raise DiffloreError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from error
    except (ValueError, RecursionError) as error:
        raise DiffloreError(f"{name}: {error}") from error


def _category(table: dict[str, Any]) -> Category:
    if not (isinstance(table.get("title"), str) and table["title"].strip()):
        raise ValueError("each category needs a title")
    return Category(table["title"].strip(), frozenset(map(_plain, _texts(table, "labels"))), _exclusion(table))


def _exclusion(parent: dict[str, Any]) -> Exclusion:
    table = _table(parent.get("exclude"), "exclude")
    authors = (each.lower().removeprefix("app/").removesuffix("[bot]") for each in _texts(table, "authors"))
    return Exclusion(frozenset(map(_plain, _texts(table, "labels"))), frozenset(authors))


def _table(value: object, what: str) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise ValueError(f"{what} must be a mapping")
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _texts(table: dict[str, Any], key: str) -> list[str]:
    values = _list(table.get(key))
    if not all(isinstance(each, str) for each in values):
        raise ValueError(f"{key} must be a list of names")
    return values
