"""Collapse dependency bumps into one entry."""

import re
from functools import lru_cache

from difflore.conventions import parse_prefix
from difflore.tasks.notes.item import Item
from difflore.tasks.notes.release import Entry

_NAMES_SHOWN = 6
_MANIFESTS = frozenset({"build", "lock", "ci", "config", "generated", "changelog"})
_BOT = re.compile(r"dependabot|renovate|greenkeeper|scala[ -]steward|pre-commit-ci|pyup|depfu|snyk-bot", re.IGNORECASE)
_VERB = r"(?:dep\w*: )?(?:bump|updat|upgrad|pin)\w* "
_ONE = re.compile(
    rf"{_VERB}(?:the |dependency |module |plugin |vendored |packaged )?(?P<name>\S+?),?(?: \S+){{0,2}}?"
    r"(?P<old> from (?:[~^=<>]+ ?)?\S+)? to (?:version )?"
    r"(?:[~^=<>]+ ?)?(?P<to>v?\d[\w.+-]*|`?[0-9a-f]{7,40}`?)(?: in .*)?",
    re.IGNORECASE,
)
_MANY = re.compile(
    rf"{_VERB}(?:[\w/-]+ ){{0,3}}(?:dependenc(?:y|ies)|deps|lock ?files?|group\b.* with \d+ updates?.*)"
    r"|lock file maintenance|.*pre-commit autoupdate",
    re.IGNORECASE,
)
_MAYBE = re.compile(r"bump|updat|upgrad|pin|lock", re.IGNORECASE)
_NEWS = re.compile(r"\b(?:minimum|min|msrv|required|support|CVE-\d+|GHSA-\w+|security)\b", re.IGNORECASE)


@lru_cache(maxsize=1024)
def _is_bot(author: str) -> bool:
    return bool(_BOT.search(author))


def is_bump(item: Item) -> bool:
    """Whether a change only moves dependencies. A new minimum or a security fix is news of its own."""
    if _is_bot(item.change.author) or _BOT.match(item.change.branch):
        return not re.search(r"CVE-\d|GHSA-", item.title)
    if not _MAYBE.search(item.title):
        return False
    one = _ONE.fullmatch(item.title)
    prefix = parse_prefix(item.change.title)
    declared = bool(prefix and (prefix.scope.startswith("dep") or item.change.title.startswith("dep")))
    if not (one or _MANY.fullmatch(item.title) or (declared and re.match(_VERB, item.title, re.IGNORECASE))):
        return False
    # "Bump timeout from 5 to 10" is no dependency; "Bump zlib from 1.2 to 1.3" is one wherever it is kept.
    versions = bool(one and one["old"] and re.search(r"\d\.\d+\.\d", one["to"]))
    return not _NEWS.search(item.title) and (declared or versions or item.roles <= _MANIFESTS)


def collapse(bumps: list[Item]) -> Entry:
    """Return one entry for the bumps, under the id of the first, which stays the same as more arrive."""
    first = bumps[0].change
    ids = tuple(bump.change.id for bump in bumps)
    if len(bumps) == 1:
        title, number, author = bumps[0].title, first.number, first.author
    else:
        title, number, author = _summary(bumps), None, ""
    shared = tuple(label for label in bumps[0].labels if all(label in bump.labels for bump in bumps))
    return Entry(first.id, number, title, "non-functional", "build", author=author, labels=shared, includes=ids)


def _summary(bumps: list[Item]) -> str:
    """Name first what a person chose to update, and last what only CI uses."""
    latest = {match["name"]: match["to"] for bump in bumps if (match := _ONE.fullmatch(bump.title))}
    ranked = sorted(bumps, key=lambda bump: (bump.roles <= {"ci", "config"}, _is_bot(bump.change.author)))
    names = list(dict.fromkeys(match["name"] for bump in ranked if (match := _ONE.fullmatch(bump.title))))
    shown = ", ".join(f"{name} {latest[name]}" for name in names[:_NAMES_SHOWN])
    more = len(names) > _NAMES_SHOWN or not all(_ONE.fullmatch(bump.title) for bump in bumps)
    return f"Update dependencies: {shown}{' and others' if more else ''}" if names else "Update dependencies"
