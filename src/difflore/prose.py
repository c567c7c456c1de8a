"""The words that an author wrote, without the templates, trailers and markup around them."""

import re

from difflore.conventions import strip_prefix

_MAX_READ = 8000
_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)", re.DOTALL)
_NOT_PROSE = re.compile(r"\s*(?:(?:\w+-)+\w+: |#{1,6} |[-*] \[[ xX]\]|[-=*_]{3,}|\(cherry picked from|\|)")
_LINK = re.compile(r"https?://\S+|\b[0-9a-f]{20,}\b")


def without_colour(text: str) -> str:
    return _ESCAPE.sub("", text)


def plain_lines(text: str) -> list[str]:
    """Return the non-empty lines of a body that are prose, each without a type prefix."""
    lines = _HIDDEN.sub(" ", without_colour(text[:_MAX_READ])).split("\n")
    stripped = (_LINK.sub("", strip_prefix(line)).strip() for line in lines if not _NOT_PROSE.match(line))
    return [line for line in stripped if line]
