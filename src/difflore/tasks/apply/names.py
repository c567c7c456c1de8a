"""Which of a repository's labels stands for a category, a type or a learned label."""

import re
from collections.abc import Sequence

from difflore.config import LabelSettings
from difflore.conventions import CATEGORIES, CATEGORY_OF

# The usual names of each category, and of the types within `non-functional`. The first that a repository has is used.
_USUAL = {
    "fix-bugs": "fixbugs bugfix bugfixes fix fixes bug bugs defect",
    "new-features": "newfeatures feature newfeature features feat enhancement enhancements",
    "documentation": "documentation docs doc",
    "non-functional": "nonfunctional maintenance chore chores housekeeping",
    "perf": "performance perf",
    "refactor": "refactor refactoring cleanup",
    "style": "codestyle",
    "test": "tests test testing",
    "build": "build",
    "ci": "ci cicd",
}
_MEANING = {word: meaning for meaning, words in _USUAL.items() for word in words.split()}
_RANK = {word: rank for rank, word in enumerate(_MEANING)}
_SHORTCODE = re.compile(r"(?<![\w:]):[a-z0-9_+-]+:(?![\w:])")
_KIND = re.compile(r"\W*(?:kind|type|category|pr|changelog|[ctk])\s*[:/|.\s-]+(?=\W*\w)")
_AREA = re.compile(r"\W*(?:area|component|comp|module|scope|topic|package|pkg|a)\s*[:/|.\s-]+(?=\W*\w)")


class Names:
    """The labels of one repository, as difflore understands them."""

    def __init__(self, existing: Sequence[str], settings: LabelSettings) -> None:
        self._existing = sorted(existing)
        chosen = {category: getattr(settings, category.replace("-", "_")) for category in CATEGORIES}
        self._chosen: dict[str, str] = {category: name for category, name in chosen.items() if name is not None}

    def of_category(self, category: str, type_: str = "") -> tuple[str | None, str]:
        """Return the label, or else why there is none. A type's own label comes before its category's."""
        if (chosen := self._chosen.get(category)) is not None:
            missing = f"the repository has no label '{chosen}', which labels.{category} names"
            return self._exact(chosen), missing if chosen else f"labels.{category} is turned off"
        for meaning in (type_, category):
            fitting = [name for name in self._existing if _MEANING.get(_stem(name, _KIND)) == meaning]
            if fitting := [name for name in fitting if self.category_of(name) == category]:
                return min(fitting, key=_preference), ""
        return None, f"the repository has no label for {category}; name one in labels.{category}"

    def of_learned(self, learned: str) -> str | None:
        """A commit scope `parser` is also the label `area: parser`, if that is the only one like it."""
        alike = [name for name in self._existing if _stem(name, _AREA) == _stem(learned, _AREA) != ""]
        return self._exact(learned) or (alike[0] if len(alike) == 1 else None)

    def category_of(self, name: str) -> str | None:
        """The category that a label declares, if any."""
        meaning = _MEANING.get(_stem(name, _KIND), "")
        chosen = (category for category, own in self._chosen.items() if own.casefold() == name.casefold())
        return next(chosen, CATEGORY_OF.get(meaning, meaning) or None)

    def declares_kind(self, name: str) -> bool:
        """Whether a label says what kind of change it is, also in words that difflore lacks, as `kind/revert`."""
        return bool(self.category_of(name) or re.match(r"\W*(?:kind|type)\s*[:/]", name, re.IGNORECASE))

    def _exact(self, name: str) -> str | None:
        alike = [each for each in self._existing if each.casefold() == name.casefold()]
        return name if name in alike else next(iter(alike), None)


def _stem(name: str, prefix: re.Pattern[str]) -> str:
    bare = _SHORTCODE.sub("", name.casefold())
    found = prefix.match(bare)
    return re.sub(r"[^\w+#]|_", "", bare[found.end() if found else 0 :])


def _preference(name: str) -> tuple[bool, int]:
    """Where `kind/bug` and `bug` both exist, the second is the forge's default, left over."""
    return not _KIND.match(_SHORTCODE.sub("", name.casefold())), _RANK[_stem(name, _KIND)]
