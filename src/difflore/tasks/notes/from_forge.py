"""Give changes the number, title, author and labels that their pull requests have on the forge."""

from collections.abc import Mapping
from dataclasses import replace

from difflore.change import Change
from difflore.config import LabelSettings
from difflore.conventions import CATEGORY_OF, parse_prefix
from difflore.tasks.apply.names import Names
from difflore.tasks.notes.gather import join, only_carries, retitle
from difflore.tasks.notes.item import Item
from difflore.tasks.notes.pulls import Found
from difflore.tasks.notes.reading import Reading
from difflore.tasks.notes.sections import Layout

_TYPE_OF = {"fix-bugs": "fix", "new-features": "feat", "documentation": "docs", "non-functional": "chore"}


def take_numbers(found: Found) -> dict[Item, str]:
    """Make each pull request one change, and return the titles that the forge has for them."""
    titles = {}
    for pull, parts in found:
        ids, messages = zip(*((part.change.id, part.change.title) for part in parts), strict=True)
        if parts[1:] and only_carries(Change(title=pull.title, branch=pull.branch, commits=messages, commit_ids=ids)):
            continue
        for part in parts:
            part.change, part.landed = replace(part.change, kind="pull", number=pull.number), None
        item = join(parts) if parts[1:] else parts[0]
        item.change = replace(item.change, author=pull.author or item.change.author, branch=pull.branch)
        item.labels, titles[item] = pull.labels, pull.title
    return titles


def take_titles(titles: Mapping[Item, str], layout: Layout) -> None:
    """A type or a break that the commit declared outlasts its title."""
    for item, title in titles.items():
        item.breaking = item.breaking_note is not None or any(map(layout.declares_break, item.labels))
        old, prefix = item.change.title, parse_prefix(item.change.title)
        retitle(item, title, old.removesuffix(prefix.rest) if prefix and not parse_prefix(title) else "")


def by_labels(readings: Mapping[Item, Reading], settings: LabelSettings) -> dict[Item, Reading]:
    """Labels that agree on a category overrule a guess, but not the author's prefix or a correction."""
    names, placed = Names((), settings), dict(readings)
    for item, reading in readings.items():
        categories = set(filter(None, map(names.category_of, item.labels)))
        if len(categories) == 1 and reading.source not in ("author", "correction"):
            (category,) = categories
            type_ = reading.type if CATEGORY_OF[reading.type] == category else _TYPE_OF[category]
            placed[item] = replace(reading, type=type_, source="label", chances={})
    return placed
