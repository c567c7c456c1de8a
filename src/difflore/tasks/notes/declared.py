"""What the author of a change declared: its type, that it breaks, and the issues that it closes."""

import re
from functools import lru_cache

from difflore.change import Change, split_message
from difflore.conventions import Prefix, parse_prefix
from difflore.markdown import one_line
from difflore.tasks.describing.closing import closed_issues

_MAX_NOTE = 400
_FOOTER = re.compile(r"^(?:\* )?BREAKING[ -]CHANGES?(?::\s*|[ \t]*\n\s*)((?:.+\n?)*)", re.MULTILINE)
_TRAILER = re.compile(r"^(?:(?:\w+-)+\w+: |(?:closes|fixes|refs):? ).*", re.IGNORECASE | re.MULTILINE | re.DOTALL)
_NO_NOTE = re.compile(r"(?:none|no|n/?a)\W*$|no breaking", re.IGNORECASE)
_LABEL = re.compile(r"^Labels?:.*(?<![\w-])(?:breaking|semver[-/: ]+major)", re.IGNORECASE | re.MULTILINE)
_TITLE_MARK = re.compile(
    r"[\[(]breaking(?:[ -]changes?)?[\])]:?|^breaking(?:[ -]changes?)?(?:\([^()]*\))?!?:"
    r"|^(?:💥|:boom:)|^\w+(?:\([^()]*\))?!:",
    re.IGNORECASE,
)
_OWN_ISSUE = re.compile(r"(?:#|GH-|Gh-|gH-|gh-)(\d{1,9})")  # IGNORECASE would search several times slower
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def prefix_of(change: Change) -> Prefix | None:
    """The title's type prefix, or else the one that all the commits of a pull request share."""
    if prefix := parse_prefix(change.title):
        return prefix
    inner = [parse_prefix(split_message(message)[0]) for message in change.commits]
    return inner[0] if inner and all(each and inner[0] and each.type == inner[0].type for each in inner) else None


def breaking_note(change: Change) -> str | None:
    """Return None unless the author declared a break; then their explanation, which may be empty."""
    for text in (change.body, *change.commits):
        footer = _FOOTER.search(_without_comments(text.replace("\r\n", "\n"))) if "BREAKING" in text else None
        if footer and not _NO_NOTE.match(note := " ".join(one_line(_TRAILER.sub("", footer[1])).split())):
            return note if len(note) <= _MAX_NOTE else f"{note[:_MAX_NOTE].rpartition(' ')[0]}…"
    titles = (change.title, *(message.partition("\n")[0] for message in change.commits))
    labelled = "label" in change.body.lower() and _LABEL.search(change.body)
    return "" if labelled or any(map(_marked, titles)) else None


def _without_comments(text: str) -> str:
    closed, end, rest = text.rpartition("-->")  # each opening after that would be searched to the end
    return _COMMENT.sub("", closed + end) + rest


@lru_cache(maxsize=8192)
def _marked(title: str) -> bool:
    return bool(_TITLE_MARK.search(title) or ("!" in title and (prefix := parse_prefix(title)) and prefix.breaking))


def without_breaking_mark(title: str) -> str:
    return " ".join(_TITLE_MARK.sub(" ", title).split()) or title


def closed_numbers(change: Change) -> tuple[int, ...]:
    """The issues of this repository that the change closes."""
    texts = [text for text in (change.title, change.body, *change.commits) if _OWN_ISSUE.search(text)]
    numbers = {int(match[1]) for match in map(_OWN_ISSUE.fullmatch, closed_issues(texts)) if match}
    return tuple(sorted(number for number in numbers if number != change.number))
