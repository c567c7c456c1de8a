"""Where difflore's parts go in a description, and how they are found again.

Each part lies between two comments. The first holds a checksum, so a part that someone edited is left alone.
"""

import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

FORMAT = 1

_BLOCK = (
    r"^<!-- difflore:(?P<format>\d+) (?P<name>\w+) (?P<sum>[0-9a-f]{8}) -->\n"
    r"(?P<text>(?:(?!<!-- difflore:)[^\n]*\n)*?)<!-- /difflore -->$"
)
_FENCE = r"^ {0,3}(?P<fence>`{3,}(?![^\n]*`)|~{3,}).*?(?:^ {0,3}(?P=fence)[`~]*[ \t]*$|(?P<open_fence>\Z))"
_COMMENT = r"(?<![\\`])<!--.*?(?:-->|(?P<open_comment>\Z))"
_HIDDEN = re.compile(f"{_BLOCK}|{_FENCE}|{_COMMENT}", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(
    r"^(?:#{1,6} +(.+)|\*\*([^*\n]+)\*\*.*|([A-Z][\w ()?/-]{2,40}):[ \t]*|(\w.*)\n(?:={3,}|-{3,})[ \t]*)$", re.MULTILINE
)
_END_OF_SLOT = re.compile(r"^[ \t]*(?:[-*+] +\[[ xX]?\]|[-*_]{3,}[ \t]*$|</?details)", re.MULTILINE)
_BOX = re.compile(r"\s*[-*+] +\[")
_PLACEHOLDER = re.compile(
    r"^(?:[-*] )?`?(?:fix(?:es)?|closes?|resolves?):? *(?:#(?:\d+`|\?|x+| ?[(<\[][^\n]*)?)?[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_NO_SLOT = re.compile(r"check.?list|\b(?:types?|kind) of|breaking|change.?log|screenshot|^(?:does|is|was)\b|\bai\b")
# For each part, the headings that ask for it, the aptest first.
_SLOTS = {
    "author": (r"descri|summary|overview|^what\b", r"motivation|purpose|^why|context|goal|changes"),
    "changes": (
        r"^(?:proposed |code |list of |summary of |description of )?changes?\b",
        r"descri|summary|overview",
        r"^what\b(?!.*\b(?:issue|problem|solve|current))|explain|solution|implementation|details",
    ),
    "tests": (r"^(?!.*(?:manual|how to|steps)).*\btest",),
    "closes": (r"\b(?:issues?|tickets?)\b|^(?:related|fixes|closes|references?)\b",),
}


@dataclass(frozen=True, slots=True)
class _Section:
    heading: str
    start: int
    end: int


def visible(body: str) -> str:
    """Return the body with spaces in place of comments, fenced code and difflore's parts."""
    return _HIDDEN.sub(lambda hidden: re.sub(r"[^\n]", " ", hidden[0]), body)


def has_parts(body: str) -> bool:
    return any(_blocks(body))


def without_parts(body: str) -> str:
    return _HIDDEN.sub(lambda hidden: "" if hidden["name"] else hidden[0], body)


def part_text(body: str, name: str) -> str:
    return next((block["text"] for block in _blocks(body) if block["name"] == name), "")


def with_author_text(template: str, text: str) -> str:
    """Put the author's text where the template asks for a description, or else above it."""
    if _closed_end(text) < len(text):  # an open fence or comment would swallow the rest of the template
        return _inserted(template, _closed_end(template), text)
    return _inserted(template, _slot(template, "author") or 0, text)


def with_parts(body: str, parts: Mapping[str, str], *, refresh: bool, on_top: bool = False) -> str:
    """Add the parts that the body lacks. With `refresh`, also renew those that it has and that nobody edited.

    A part with no section of its own follows the part before it; the first goes last, or `on_top`.
    """
    for name, text in parts.items():
        blocks = list(_blocks(body))
        new = f"<!-- difflore:{FORMAT} {name} {_checksum(text)} -->\n{text}\n<!-- /difflore -->" if text else ""
        if old := next((block for block in blocks if block["name"] == name), None):
            untouched = old["format"] == str(FORMAT) and old["sum"] == _checksum(old["text"])
            if refresh and untouched and old[0] != new:
                body = _inserted(body[: old.start()] + body[old.end() :], old.start(), new)
        elif new and name == "closes" and (blank := _placeholder(body)):
            body = _inserted(body[: blank.start()] + body[blank.end() :], blank.start(), new)
        elif new:
            fallback = blocks[-1].end() if blocks else 0 if on_top else _closed_end(body)
            body = _inserted(body, _slot(body, name) or fallback, new)
    return body


def _blocks(body: str) -> Iterator[re.Match[str]]:
    return (hidden for hidden in _HIDDEN.finditer(body) if hidden["name"])


def _checksum(text: str) -> str:
    return f"{zlib.crc32(' '.join(text.split()).encode(errors='replace')):08x}"


def _inserted(body: str, place: int, text: str) -> str:
    return "\n\n".join(filter(None, (body[:place].rstrip("\n"), text, body[place:].lstrip("\n"))))


def _closed_end(body: str) -> int:
    """The end of the body, or the start of the line that opens a fence or comment which is never closed."""
    for hidden in _HIDDEN.finditer(body):
        if hidden["open_fence"] is not None or hidden["open_comment"] is not None:
            return body.rfind("\n", 0, hidden.start()) + 1
    return len(body)


def _placeholder(body: str) -> re.Match[str] | None:
    """A line such as "Fixes #", which waits for a number."""
    shown = visible(body)
    lines = (line for line in _PLACEHOLDER.finditer(body) if shown[line.start()] != " " and "#" in line[0])
    return next((line for line in lines if line[0].count("<!--") == line[0].count("-->")), None)


def _sections(shown: str) -> list[_Section]:
    headings = list(_HEADING.finditer(shown))
    ends = [*(heading.start() for heading in headings[1:]), len(shown)]
    return [
        _Section(re.sub(r"^\W+", "", next(filter(None, heading.groups()))).lower(), heading.end(), end)
        for heading, end in zip(headings, ends, strict=False)
    ]


def _slot(body: str, name: str) -> int | None:
    """The end of the prose in the section that asks for a part. A section of boxes asks for ticks, not for text."""
    shown = visible(body)[: _closed_end(body)]
    sections = [each for each in _sections(shown) if not _NO_SLOT.search(each.heading)]
    apt = [section for pattern in _SLOTS[name] for section in sections if re.search(pattern, section.heading)]
    for_text = [section for section in apt if not _BOX.match(shown, section.start)]
    for section in for_text or (apt if name in ("author", "changes") else []):
        stop = _END_OF_SLOT.search(shown, section.start, section.end)
        return stop.start() if stop else section.end
    return None
