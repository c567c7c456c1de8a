"""A pull request's title: the best of the author's own statements, or else a draft from the diff."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from difflore.change import FileDiff, split_message
from difflore.conventions import Prefix, parse_prefix
from difflore.diffs.roles import role_of
from difflore.models.title_input import Candidate
from difflore.tasks.describing.candidates import MAX_TITLE, SCOPE, as_order, candidates_of
from difflore.tasks.describing.housekeeping import is_housekeeping
from difflore.tasks.describing.statements import statements_of
from difflore.tasks.styling.style import Style
from difflore.tasks.titles import clean_title, says_nothing

_SMALL_LINES = 20
_HOUSEKEEPING = re.compile(
    r"(?:\w+ ){0,2}(?:typos?|lint\w*|format\w*|whitespace|style|spelling|changelog|tests?|build|ci|imports?|docs)$",
    re.IGNORECASE,
)


def authors_title(
    description: str,
    messages: Sequence[str],
    files: Sequence[FileDiff],
    issue_titles: Sequence[str],
    room: int,
    ranker: Path | None = None,
) -> tuple[str, Prefix | None] | None:
    """Return the statement that best names the change, and its commit's prefix; None if the diff should speak."""
    messages = _less_housekeeping(messages, files)
    statements = statements_of(description, messages, issue_titles)
    candidates = [each for each in candidates_of(statements) if len(each.text) <= room]
    if _miss_the_point(candidates, messages, files):
        return None
    if not candidates:
        return None if files or not statements else (_shortened(statements[0].text, room), None)
    from difflore.models.title_ranker import load_ranker

    best = load_ranker(ranker).best(candidates, statements)
    origin = best.statement
    return best.text, None if origin.source == "description" else parse_prefix(messages[origin.commit])


def _less_housekeeping(messages: Sequence[str], files: Sequence[FileDiff]) -> Sequence[str]:
    """Housekeeping is the point only where no other commit says something, or silently does much."""
    work = [message for message in messages if not is_housekeeping(message)]
    telling = any(not says_nothing(split_message(message)[0]) for message in work)
    return work if telling or (work and _is_large(files)) else messages


def _is_large(files: Sequence[FileDiff]) -> bool:
    return sum(file.added + file.removed for file in files if role_of(file.path) == "source") > _SMALL_LINES


def _miss_the_point(candidates: Sequence[Candidate], messages: Sequence[str], files: Sequence[FileDiff]) -> bool:
    """Whether the work is in commits that say nothing, as in "wip", "wip", "fix typo"."""
    silent = any(says_nothing(split_message(message)[0]) for message in messages)
    return silent and _is_large(files) and all(_HOUSEKEEPING.match(each.text) for each in candidates)


def _shortened(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[: room - 3].rpartition(' ')[0] or text[: room - 3]}..."


def last_resort(title: str, messages: Sequence[str]) -> str:
    """With no diff and no statement, even a title that says nothing is better than an invented one."""
    return _shortened(clean_title(title or (split_message(messages[0])[0] if messages else "")), MAX_TITLE)


def styled(text: str, type_: str, style: Style, prefix: Prefix | None) -> str:
    """Dress a title as the repository does, without saying its scope or ticket twice, and without cutting it."""
    if prefix and prefix.type == "fix" and style.scheme == "plain" and not as_order(SCOPE.sub("", text)):
        text = f"{'Fix' if style.capital else 'fix'}: {text}"  # "leak in the cache" alone would name only the fault
    if style.ticket and style.ticket.id in text:
        style = replace(style, ticket=None)
    if SCOPE.match(text):
        style = replace(style, scope="", capital=style.capital and text[0].isupper())
    elif prefix and prefix.scope and style.scheme == "conventional":
        style = replace(style, scope=prefix.scope.strip())
    dots = "..." if text.endswith("...") and not style.ticket else ""
    return replace(style, stop=False, max_length=len(text) + MAX_TITLE).subject(text, type_) + dots
