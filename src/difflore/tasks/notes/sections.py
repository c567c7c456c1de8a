"""The section of an entry: the built-in ones, or those of `.github/release.yml`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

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


def plain_label(label: str) -> str:
    """`🐛 Type: Bug` and `kind/bug` are both `bug`."""
    words = _words(label)
    return _NAMESPACE.sub("", words) if words else label


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _says_breaking(text: str) -> bool:
    return bool(_BREAKS.search(_words(text))) and not _DENIED.search(_words(text))


def _labels_of(entry: Entry) -> set[str]:
    kinds = ("bump" if entry.includes else entry.type, built_in_section(entry))
    return {label for kind in kinds for label in _LABELS.get(kind, "*").split(", ")} | {
        "*",
        *map(plain_label, entry.labels),
    }


@dataclass(frozen=True, slots=True)
class Exclusion:
    labels: frozenset[str] = frozenset()
    authors: frozenset[str] = frozenset()

    def holds(self, entry: Entry) -> bool:
        return (bool(self.labels) and not self.labels.isdisjoint(_labels_of(entry))) or self.holds_author(entry.author)

    def holds_labels(self, labels: Iterable[str]) -> bool:
        return not self.labels.isdisjoint(map(plain_label, labels))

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
            labels = {*_LABELS["breaking"].split(", "), *map(plain_label, filter(self.declares_break, entry.labels))}
        else:  # labels that the change really has come before those of its type
            own = set(map(plain_label, entry.labels))
            labels = own | {"*"} if any(each.labels & own for each in self.categories) else _labels_of(entry)
        fitting = (each for each in self.categories if each.labels & labels and not each.exclude.holds(entry))
        return next((each.title for each in fitting), "breaking" if entry.breaking else self._catch_all())

    def declares_break(self, label: str) -> bool:
        """Whether a label says so itself, or belongs to a category whose title does."""
        titles = (each.title for each in self.categories if plain_label(label) in each.labels)
        return any(map(_says_breaking, (label, *titles)))

    def _catch_all(self) -> str:
        return next((each.title for each in self.categories if each.title.lower().startswith("other")), "other")

    def rank(self, entry: Entry) -> tuple[bool, int]:
        order = [*(each.title for each in self.categories), *BUILT_IN]
        return not entry.breaking, order.index(entry.section)
