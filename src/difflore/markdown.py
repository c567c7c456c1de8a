"""Users' text as Markdown that shows as it was typed and pings nobody."""

import re
from collections.abc import Iterator

_CODE_SPAN = re.compile(r"(?<!`)(`{1,8})(?!`).+?(?<!`)\1(?!`)")
_URL_OR_MENTION = re.compile(
    r"(?P<url>\bhttps?://[^\s<>`|\\]*[^\s<>`|\\.,:;!?'\")\]*_~])|(?<![A-Za-z0-9])@\w(?:[\w./@-]*\w)?"
)
# An underscore inside a word, and an ampersand that starts no entity, mean nothing to Markdown.
_SPECIAL = re.compile(r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=>|#{1,6}(?: |$)|[-+](?: |$)|[-=][-= ]*$))")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    """Return `text` as one line of Markdown. The author's balanced code spans stay code.

    A mention becomes a code span, since forges ping through a backslash. `#12` still links to its issue.
    """
    line = ""
    for piece, is_code in _pieces(one_line(text)):
        # Two code spans that touch would read as one longer run of backticks.
        line += f"<!-- -->{piece}" if is_code and line.endswith("`") else piece
    return _BLOCK_START.sub(lambda start: f"{start[0]}\\", line, count=1)


def code(text: str) -> str:
    """Return `text`, such as a path, as a code span, whatever backticks it holds."""
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if not text or "`" in (text[0], text[-1]) else ""
    return f"{fence}{space}{text}{space}{fence}"


def one_line(text: str) -> str:
    """Return `text` with a space for each line break or control character."""
    return _CONTROLS.sub(" ", text).strip()


def _pieces(line: str) -> Iterator[tuple[str, bool]]:
    """Yield the line's Markdown in order, and whether each piece is a code span."""
    start = 0
    for span in _CODE_SPAN.finditer(line):
        yield from _prose_pieces(line[start : span.start()])
        yield span[0], True
        start = span.end()
    yield from _prose_pieces(line[start:])


def _prose_pieces(prose: str) -> Iterator[tuple[str, bool]]:
    start = 0
    for match in _URL_OR_MENTION.finditer(prose):
        yield _SPECIAL.sub(r"\\\g<0>", prose[start : match.start()]), False
        yield (f"<{match[0]}>", False) if match["url"] else (code(match[0]), True)
        start = match.end()
    yield _SPECIAL.sub(r"\\\g<0>", prose[start:]), False
