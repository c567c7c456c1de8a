"""The group under which a description lists each commit."""

import re
from collections.abc import Iterator, Sequence

from difflore.change import Change
from difflore.diffs.account import Account
from difflore.diffs.roles import role_of
from difflore.diffs.symbols import split_words
from difflore.tasks.label import label_changes
from difflore.tasks.titles import clean_title

_SURE = 0.7
_SAYS_FIX = re.compile(r"Fix(?:e[sd])? ")
_SAYS_ADD = re.compile(
    r"(?:New|(?:Add|Implement|Introduce?|Create?)(?:s|ed|ing)?) (.+?)(?:,| (?:to|for|in|with|that|which|and|so) |$)"
)
_KINDS = frozenset({"a", "an", "the", "new", "class", "function", "method", "type", "interface", "struct", "enum"})


def categories_of(commits: Sequence[Change], whole: Account) -> Iterator[str]:
    """Yield each commit's category, or "" where that is unsure. `whole` is the account of them all together."""
    new_names = _new_public_names(whole)
    for commit, label in zip(commits, label_changes(commits), strict=True):
        title = clean_title(commit.title)
        adds = _SAYS_ADD.match(title)
        agrees = {"fix-bugs": _SAYS_FIX.match(title), "new-features": adds}.get(label.category)
        if label.source == "model" and adds and _words(adds[1]) in new_names:
            yield "new-features"
        elif label.confidence >= _SURE or agrees:
            yield label.category
        else:
            yield "new-features" if _only_adds(commit) and any(name <= _words(title) for name in new_names) else ""


def _words(text: str) -> set[str]:
    return set(split_words(text)) - _KINDS


def _new_public_names(account: Account) -> list[set[str]]:
    """The words of each public definition that the source gained, other than by a move or a rename."""
    public = {each.name for edits in account.edits if edits.role == "source" for each in edits.defined if each.public}
    defined = {entry.fact.new for entry in account.entries if entry.fact.kind == "define"}
    return list(filter(None, map(_words, public & defined)))


def _only_adds(commit: Change) -> bool:
    source = [file for file in commit.files if role_of(file.path) == "source"]
    return any(file.added for file in source) and not any(file.removed for file in source)
