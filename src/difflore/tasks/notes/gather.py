"""The changes of one release, oldest first, each pull request once and under its best title."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from difflore.change import Change, split_message
from difflore.conventions import parse_prefix
from difflore.diffs.symbols import split_words, stem
from difflore.sources.git import Commit
from difflore.sources.history import group
from difflore.sources.merges import is_long_lived
from difflore.tasks.notes.chores import is_back_merge, is_fix_up, is_release_chore
from difflore.tasks.notes.item import Item
from difflore.tasks.notes.timeline import Span
from difflore.tasks.titles import clean_title, says_nothing

# What tools that rebase a pull request leave in each of its commits.
_TRAILER = re.compile(
    r"^(?:PR(?:-URL)?|Pull[ -]Request(?: resolved)?|Merge[ -]Request|Part-of|Reviewed-on|Closes(?=:? \S+/pull/)):? +"
    r"<?(?:[#!]|\S+/(?:pulls?|merge_requests|pull-requests)/)(\d{1,9})>?\s*$",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBERED_MERGE = re.compile(r"merged? (?:pr|pull request) #(\d{1,9})\b[:\s]*(.*)", re.IGNORECASE)
# Chinese and Japanese keyboards type full-width brackets and colons, with no space beside them.
_WIDE_NUMBER = re.compile(r"(?:\uff08|(?<=[^\0-\x7f])\()#([0-9]{1,9})[\uff09)]$")
_WIDE_PREFIX = re.compile(r"[A-Za-z]+(?:[(\uff08][^()\uff08\uff09]{0,80}[)\uff09])?[!\uff01]?[:\uff1a]")
_NARROW = str.maketrans("\uff08\uff09\uff01\uff1a", "()!:")
# GitHub merges a security fix under this title, with the real one below it.
_ADVISORY_MERGE = re.compile(r"Merge (?:commit from fork|pull request from GHSA-)")
_FILE_NAME = re.compile(r"[\w./-]+\.[a-z]{1,5}|README")
_TYPE_RANK = {"feat": 3, "fix": 2, "perf": 2}


def gather(span: Span, commits: Mapping[str, Commit], times: Mapping[str, int]) -> list[Item]:
    """`times` says when each commit was committed."""
    changes = group(map(commits.__getitem__, span.commits), span.head, only_carries)
    items = [_item(_numbered(change), commits) for change in reversed(changes)]
    # In a history without merges, a commit that was committed after it was written came by a rebase.
    if all(len(commits[id_].parents) < 2 for id_ in span.commits):
        for item in items:
            if item.direct and _is_before(item.change.date, times[item.change.id]):
                item.landed = times[item.change.id]
    return _joined(items)


def _is_before(date: str, time: int) -> bool:
    try:
        return datetime.fromisoformat(date).timestamp() < time
    except ValueError:  # git accepts dates that no calendar has
        return False


def only_carries(change: Change) -> bool:
    """A merge that only releases or syncs a branch is no change itself, but its commits are."""
    if not change.commit_ids:
        return False
    title, vague = _read_title(_numbered(change).title)
    if is_release_chore(title) or (is_back_merge(title) and not vague):
        return True
    subjects = (clean_title(split_message(message)[0]) for message in change.commits)
    if vague and re.search(r"\d\.\d", change.branch) and any(map(is_release_chore, subjects)):
        return True
    # From a fork's main branch, a few commits are still one piece of work.
    return is_long_lived(change.branch) and len(change.commits) > 3 and (vague or is_long_lived(title))


def _numbered(change: Change) -> Change:
    if change.number is not None or change.kind == "sync":
        return change
    if match := _WIDE_NUMBER.search(change.title):
        return replace(change, kind="pull", number=int(match[1]), title=change.title[: match.start()].rstrip())
    if match := _NUMBERED_MERGE.match(change.title):
        return replace(change, kind="pull", number=int(match[1]), title=match[2] or change.title)
    if match := _TRAILER.search(change.body):
        return replace(change, kind="pull", number=int(match[1]))
    return change


def _item(change: Change, commits: Mapping[str, Commit]) -> Item:
    own = [commits[each] for each in change.commit_ids or [change.id] if len(commits[each].parents) < 2]
    advisory = bool(_ADVISORY_MERGE.match(change.title))
    if advisory:
        title, body = split_message(change.body.removeprefix("* "))
        change = replace(change, kind="pull", title=title, body=body)
    if change.title.endswith("…") and change.body.startswith("…"):  # GitHub moves a long title's end to the body
        change = replace(change, title=change.title[:-1] + split_message(change.body[1:])[0])
    if not change.title.isascii() and (wide := _WIDE_PREFIX.match(change.title)):
        narrow = wide[0].translate(_NARROW) + change.title[wide.end() :]
        change = replace(change, title=narrow) if parse_prefix(narrow) else change
    cleaned, vague = _read_title(change.title)
    if change.kind == "pull" and (vague or _is_branch_name(change)) and (best := _best_subject(change)):
        change, cleaned, vague = replace(change, title=best), clean_title(best), False
    return Item(change, own, cleaned, vague, advisory=advisory)


@lru_cache(maxsize=4096)
def _read_title(title: str) -> tuple[str, bool]:
    """Return a title cleaned, and whether it says nothing, as the bare name of a file does."""
    cleaned = clean_title(title)
    return cleaned, bool(_FILE_NAME.fullmatch(cleaned)) or says_nothing(title)


def _is_branch_name(change: Change) -> bool:
    """Forges offer the branch's name as a title: "Feature/csv export"."""
    return "/" in change.branch and split_words(change.title) == split_words(change.branch)


def _best_subject(change: Change) -> str | None:
    """The subject that speaks for a branch: by its declared type, then its likeness to the branch's name."""
    subjects = [split_message(message)[0] for message in change.commits]
    telling = [each for each in subjects if not (_read_title(each)[1] or is_fix_up(each))]
    telling = [each for each in telling if not is_release_chore(clean_title(each))]
    named = set(map(stem, split_words(change.branch)))

    def rank(subject: str) -> tuple[int, int]:
        prefix = parse_prefix(subject)
        return _TYPE_RANK.get(prefix.type, 0) if prefix else 1, len(named.intersection(map(stem, split_words(subject))))

    return max(telling, key=rank, default=None)


def _joined(items: list[Item]) -> list[Item]:
    """Make the rebased commits of a pull request one change, which the most telling of them stands for."""
    by_number: dict[int, list[Item]] = {}
    for item in items:
        if item.change.number is not None and item.change.kind == "pull" and not item.change.commit_ids:
            by_number.setdefault(item.change.number, []).append(item)
    for parts in (parts for parts in by_number.values() if len(parts) > 1):
        if _in_a_row(parts):
            join(parts)
        else:  # people also end titles with an issue's number
            for part in parts:
                part.change = replace(part.change, kind="commit")
    return items


def _in_a_row(parts: list[Item]) -> bool:
    ids = {part.change.id for part in parts}
    return all(each.commits and ids.intersection(each.commits[0].parents) for each in parts[1:])


def join(parts: list[Item]) -> Item:
    """Return the part that now stands for them all."""
    titles = tuple(part.change.title for part in parts)
    best = _best_subject(Change(commits=titles))
    lead = parts[titles.index(best) if best else 0]
    lead.commits = [commit for part in parts for commit in part.commits]
    lead.change = replace(lead.change, commits=tuple(commit.message for commit in lead.commits))
    for part in parts:
        if part is not lead:
            part.reason = "fix-up"
    return lead


def retitle(item: Item, title: str, prefix: str) -> None:
    """Give a change another title, unless that says nothing, or only names a branch or a merge."""
    change = replace(item.change, title=prefix + title)
    cleaned, vague = _read_title(title)
    if not (vague or is_back_merge(cleaned) or _is_branch_name(replace(change, title=title))):
        item.change, (item.title, item.vague) = change, _read_title(change.title)
