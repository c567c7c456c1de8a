"""Release notes as data, apart from any rendering."""

from dataclasses import dataclass
from typing import Literal

Reason = Literal[
    "merge", "release chore", "fix-up", "reverted", "duplicate", "dependency", "minor", "other paths", "excluded"
]
Level = Literal["major", "minor", "patch"]
Source = Literal["author", "model", "correction", "label", "text", "rule"]


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of the notes. All text is plain: a renderer escapes it.

    `source` says what placed it: `text` is the quick model on a long history, `rule` its paths or its kind,
    `label` a label on the forge.
    `maybe` is the next likeliest category of an unsure placement, `drafted` marks a title from the writer,
    `removed` holds public names that the change deletes, and `includes` the changes that it stands for.
    `advisory` marks a fix that was merged from a security advisory.
    """

    id: str
    number: int | None
    title: str
    category: str
    type: str
    breaking: bool = False
    breaking_note: str = ""
    section: str = ""
    scope: str = ""
    author: str = ""
    issues: tuple[int, ...] = ()
    labels: tuple[str, ...] = ()
    source: Source = "rule"
    confidence: float = 1.0
    maybe: str | None = None
    drafted: bool = False
    removed: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    advisory: bool = False


@dataclass(frozen=True, slots=True)
class Omitted:
    id: str
    reason: Reason
    title: str
    number: int | None


@dataclass(frozen=True, slots=True)
class Release:
    """`entries` are in the order of their sections, and oldest first within one.

    `version` and `date` are None for unreleased changes that were given no name. `previous` is the tag
    before, `head` the last commit, `url` the repository's web address, and `level` the step in SemVer
    that its changes call for.
    """

    version: str | None
    date: str | None
    entries: tuple[Entry, ...]
    omitted: tuple[Omitted, ...]
    previous: str | None = None
    head: str = ""
    tagged: bool = False
    url: str | None = None
    level: Level | None = None
    warnings: tuple[str, ...] = ()

    @property
    def sections(self) -> dict[str, list[Entry]]:
        sections: dict[str, list[Entry]] = {}
        for entry in self.entries:
            sections.setdefault(entry.section, []).append(entry)
        return sections
