"""Cancel a change with its revert."""

import re
from collections.abc import Iterable

from difflore.tasks.notes.item import Item, standing
from difflore.tasks.titles import clean_title

_SHORT_ID = 7
_TITLE = re.compile(r"(?:revert(?:s|ed)?|reapply)\b(?:\([^()]*\))?!?:? *(.*)", re.IGNORECASE)
_COMMIT = re.compile(r"\b(?:this reverts|reverts?|reverting) (?:commit )?([0-9a-f]{7,64})\b", re.IGNORECASE)
_PULL = re.compile(
    r"^(?:this )?reverts? (?:pr |pull request |merge request |\"merge pull request )?"
    r"(?:[\w.-]+/[\w.-]+)?[#!](\d{1,9})\b",
    re.IGNORECASE | re.MULTILINE,
)
# As git and GitHub write it. "This reverts commit X and fixes it properly" is a change of its own.
_STOCK_LINE = re.compile(r"^(?:This reverts commit \w+(?:\.|, reversing)?|Reverts (?:[\w.-]+/[\w.-]+)?#\d+)\s*$", re.M)
_PARTLY = re.compile(r"\b(?:partial(?:ly)?|partly|parts? of)\b", re.IGNORECASE)


def is_revert(item: Item) -> bool:
    if _TITLE.match(item.title):
        return True
    if item.change.commits and not item.change.commit_ids:  # a squash's body quotes its own commits' reverts
        return False
    messages = [commit.message for commit in item.commits]
    return _says_so(item.change.body) or (bool(messages) and all(map(_says_so, messages)))


def _says_so(message: str) -> bool:
    return "everts " in message and bool(_STOCK_LINE.search(message))


def cancel_reverts(items: list[Item]) -> None:
    """Omit each revert together with what it undoes. Newest first, so reverting a revert restores the change."""
    reverts = [item for item in standing(items) if is_revert(item)]
    index = _Index(items if reverts else [])
    undone: dict[str, Item] = {}
    for revert in reversed(reverts):
        if revert.reason or _PARTLY.search(_without_quote(revert)):
            continue
        holders = _reverted_commits(revert, index, undone)
        for target in [each for each in holders if _is_undone(each, undone)] if holders else _named(revert, index):
            for each in (target, revert, *(undone[c.id] for c in target.commits if c.id in undone)):
                each.reason = "reverted"


class _Index:
    """A release's changes by what a revert may call them: a short id, a number or a title."""

    def __init__(self, items: list[Item]) -> None:
        self._places = {item: place for place, item in enumerate(items)}
        self._called: dict[str | int | None, list[Item]] = {}
        for item in items:
            for key in {item.change.number, item.title.casefold(), *(f"\0{id_[:_SHORT_ID]}" for id_ in _ids(item))}:
                self._called.setdefault(key, []).append(item)

    def before(self, revert: Item, keys: Iterable[str | int]) -> list[Item]:
        found = (item for key in keys for item in self._called.get(key, ()))
        return standing([item for item in found if self._places[item] < self._places[revert]])


def _ids(item: Item) -> tuple[str, ...]:
    return item.change.id, *(commit.id for commit in item.commits)


def _without_quote(revert: Item) -> str:
    return re.sub(r'".*"', "", revert.change.title) + revert.change.body.partition("This reverts commit")[0][-12:]


def _messages(revert: Item) -> str:
    return "\n".join([revert.title, revert.change.body, *(commit.message for commit in revert.commits)])


def _reverted_commits(revert: Item, index: _Index, undone: dict[str, Item]) -> list[Item]:
    """Note in `undone` the commits of this release that `revert` names, and return the changes that hold them."""
    named = tuple(each.lower() for each in _COMMIT.findall(_messages(revert)))
    items = index.before(revert, {f"\0{each[:_SHORT_ID]}" for each in named})
    found = {id_ for item in items for id_ in _ids(item) if id_.startswith(named)}
    undone.update(dict.fromkeys(found, revert))
    return [item for item in items if not found.isdisjoint(_ids(item))]


def _is_undone(item: Item, undone: dict[str, Item]) -> bool:
    if item.change.commit_ids and item.change.id in undone:
        return True
    return bool(item.commits) and all(commit.id in undone for commit in item.commits)


def _named(revert: Item, index: _Index) -> list[Item]:
    """The change that a revert names by number or title, as it must once a rebase has changed the ids."""
    if by_number := index.before(revert, set(map(int, _PULL.findall(_messages(revert))))):
        return by_number
    match = _TITLE.match(revert.title)
    return index.before(revert, [clean_title(re.sub(r'^"(.*)"$', r"\1", match[1])).casefold()])[-1:] if match else []
