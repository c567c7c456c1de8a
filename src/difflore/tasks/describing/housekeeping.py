"""Commits that ride along with a branch's work: dependency bumps, merges, release chores and tidying."""

import re

from difflore.change import Change, split_message
from difflore.sources.merges import is_long_lived
from difflore.tasks.notes.chores import is_fix_up, is_release_chore
from difflore.tasks.notes.dependencies import is_bump
from difflore.tasks.notes.item import Item
from difflore.tasks.titles import clean_title, says_nothing

# Without the commit's own files, only this tells "Bump zlib to 1.3" from "Bump timeout to 10".
_OF_A_DEPENDENCY = re.compile(r"\d\.\d|\bv\d|\bdep(?:s|endenc)|\block|\b[0-9a-f]{7,40}\b|group|autoupdate", re.I)
_MERGE = re.compile(r"(?:auto(?:matic)?[- ]?|back-?)?merg(?:e|ed|ing) (.+)", re.IGNORECASE)
_TIDYING = re.compile(
    r"(?:(?:fix|run|apply|appease|make|re)\w* ?)?(?:the )?(?:code )?"
    r"(?:lint(?:er|ing)?|format(?:ter|ting)?|whitespace|style|black|prettier|ruff|spotless|(?:go|cargo |rust)fmt)"
    r"(?: (?:code|errors?|issues?|warnings?|fix(?:es)?|happy))?",
    re.IGNORECASE,
)


def is_housekeeping(message: str) -> bool:
    """A forge's merge commit has its pull request's title in the body."""
    subject, body = split_message(message)
    if says_nothing(subject) and body:
        subject = split_message(body)[0]
    title = clean_title(subject)
    item = Item(Change(title=subject), [], title, vague=False)
    bump = _OF_A_DEPENDENCY.search(subject) and is_bump(item)
    return bool(
        bump or _merges_trunk(title) or is_release_chore(title) or is_fix_up(title) or _TIDYING.fullmatch(title)
    )


def _merges_trunk(title: str) -> bool:
    """One side must be a long-lived branch, as "Merge the parser into the main loop" is real work."""
    if not (merge := _MERGE.fullmatch(title)):
        return False
    sides = re.split(r" (?:in)?to | with ", re.sub(r"['\"`]|\b(?:branch|from|latest|back) ", "", merge[1]))
    return any(map(is_long_lived, sides))
