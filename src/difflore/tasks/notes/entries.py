"""Which placed changes are worth a line, and that line's data."""

import re
from collections.abc import Mapping
from itertools import groupby

from difflore.tasks.notes.chores import in_other_script
from difflore.tasks.notes.declared import closed_numbers, prefix_of, without_breaking_mark
from difflore.tasks.notes.item import Item, standing
from difflore.tasks.notes.reading import Reading
from difflore.tasks.notes.release import Entry
from difflore.tasks.notes.reverts import is_revert
from difflore.tasks.titles import capitalised, clean_title

SURE = 0.6

_LIKELY_NEWS = 0.5
_SHIPPED = frozenset({"source", "build", "config", "generated", "asset"})
_RETIRES = re.compile(r"(?:deprecat\w+|require \S+ v?\d+|(?:drop|remove)\w* .*\bsupport)\b", re.IGNORECASE)
_NEW_MINIMUM = re.compile(r"\b(?:msrv|minimum (?:\w+ ){0,3}(?:version|to))\b.*\d\.\d", re.IGNORECASE)
_TIDYING = re.compile(
    r"\b(?:refactor|renam|clean|tid[iy]|simplif|reorgani[sz]|extract|inlin|mov(?:e|ing)\b|(?:re)?format|lint|style|typo"
    r"|spell|comment|doc|unused|dead code|warning|whitespace|test|todo)",
    re.IGNORECASE,
)
_AREA = re.compile(r"([a-z][\w./-]{0,30}): (.+)")


def omit_minor(items: list[Item], readings: Mapping[Item, Reading]) -> None:
    """Omit a release's housekeeping. A removed name keeps an entry, as does a rebased pull request but for `ci:`."""
    left = standing(items)
    among_pulls = any(item.change.number is not None for item in left)
    added = {name for item in left for name in readings[item].added}
    for item in left:
        if added.issuperset(readings[item].removed) and _is_minor(item, readings[item], among_pulls=among_pulls):
            item.reason = "minor"
    for landed, run in groupby(left, lambda item: item.landed):
        parts = list(run)
        telling = [item for item in parts if not (item.vague or _declared_ci(readings[item]))]
        if landed is not None and telling and not standing(parts):
            telling[0].reason = None


def _declared_ci(reading: Reading) -> bool:
    return reading.source == "author" and reading.type == "ci"


def _may_change_behaviour(item: Item, reading: Reading) -> bool:
    """The classifier alone hides no change to the code that it calls a refactoring, or whose title is not English.

    A quiet fix looks like a refactoring to it.
    """
    if reading.source not in ("model", "text") or "source" not in item.roles or _TIDYING.search(item.title):
        return False
    if reading.source == "model" and reading.type == "refactor":
        return True
    from difflore.models.glossary import gist

    english = gist(item.title)
    return (bool(english) or in_other_script(item.title)) and not _TIDYING.search(english)


def _is_minor(item: Item, reading: Reading, *, among_pulls: bool) -> bool:
    """Whether a direct commit is housekeeping. Where the work goes through pull requests, most are."""
    if not item.direct or item.breaking_note is not None:
        return False
    if reading.source in ("author", "correction") and reading.type in ("feat", "fix", "perf"):
        return False
    ships = not item.roles or bool(item.roles & _SHIPPED)
    news = reading.chances.get("fix-bugs", 0) + reading.chances.get("new-features", 0)
    if item.vague:
        return not (ships and news >= _LIKELY_NEWS) or reading.source == "text"
    if ships and (news >= _LIKELY_NEWS or reading.type == "perf" or is_revert(item) or _RETIRES.match(item.title)):
        return False
    if "changelog" in item.roles and ("source" in item.roles or "support" in item.title):
        return False  # its author thought it worth a note
    if _may_change_behaviour(item, reading) or (_NEW_MINIMUM.search(item.title) and not _declared_ci(reading)):
        return False
    return among_pulls or reading.type in ("test", "ci", "style")


def entry_of(item: Item, reading: Reading, drafted: str | None, added: set[str]) -> Entry:
    """`added` holds the names that the release defines anywhere: none of those is gone, or it was never out."""
    change, note, prefix = item.change, item.breaking_note, prefix_of(item.change)
    title = item.title if note is None else clean_title(without_breaking_mark(change.title))
    scope = prefix.scope if prefix and prefix.rest in change.title else ""
    if not (scope or drafted) and (area := _AREA.fullmatch(title)):
        scope, title = area[1], capitalised(area[2])
    confidence = reading.chances.get(reading.category, 1.0)
    others = [name for name in reading.chances if name != reading.category]
    return Entry(
        id=change.id,
        number=change.number,
        title=clean_title(drafted) if drafted else title or "Untitled change",
        category=reading.category,
        type=reading.type,
        breaking=note is not None,
        breaking_note=note or "",
        scope=scope,
        author=change.author,
        issues=closed_numbers(change),
        advisory=item.advisory,
        labels=tuple(dict.fromkeys((*item.labels, *reading.labels))),
        source=reading.source,
        confidence=confidence,
        maybe=max(others, key=reading.chances.__getitem__) if confidence < SURE else None,
        drafted=bool(drafted),
        removed=tuple(name for name in reading.removed if name not in added),
    )
