"""Cancel a change with its revert."""

import re

from difflore.tasks.notes.item import Item, standing
from difflore.tasks.titles import clean_title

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
    undone: dict[str, Item] = {}
    for revert in reversed([item for item in standing(items) if is_revert(item)]):
        if revert.reason or _PARTLY.search(_without_quote(revert)):
            continue
        earlier = standing(items[: items.index(revert)])
        commits = _reverted_commits(revert, earlier, undone)
        for target in _wholly_undone(earlier, undone) if commits else _named(revert, earlier):
            for each in (target, revert, *(undone[c.id] for c in target.commits if c.id in undone)):
                each.reason = "reverted"


def _without_quote(revert: Item) -> str:
    return re.sub(r'".*"', "", revert.change.title) + revert.change.body.partition("This reverts commit")[0][-12:]


def _messages(revert: Item) -> str:
    return "\n".join([revert.title, revert.change.body, *(commit.message for commit in revert.commits)])


def _reverted_commits(revert: Item, earlier: list[Item], undone: dict[str, Item]) -> list[str]:
    """Note in `undone` the commits of this release that `revert` names, and return them."""
    named = tuple(each.lower() for each in _COMMIT.findall(_messages(revert)))
    ids = (id_ for item in earlier for id_ in (item.change.id, *(commit.id for commit in item.commits)))
    found = [id_ for id_ in ids if id_.startswith(named)] if named else []
    undone.update(dict.fromkeys(found, revert))
    return found


def _wholly_undone(earlier: list[Item], undone: dict[str, Item]) -> list[Item]:
    return [
        item
        for item in earlier
        if (item.change.commit_ids and item.change.id in undone)
        or (item.commits and all(commit.id in undone for commit in item.commits))
    ]


def _named(revert: Item, earlier: list[Item]) -> list[Item]:
    """The change that a revert names by number or title, as it must once a rebase has changed the ids."""
    numbers = set(map(int, _PULL.findall(_messages(revert))))
    if by_number := [item for item in earlier if item.change.number in numbers]:
        return by_number
    match = _TITLE.match(revert.title)
    quoted = clean_title(re.sub(r'^"(.*)"$', r"\1", match[1])).casefold() if match else None
    return [item for item in earlier if item.title.casefold() == quoted][-1:]
