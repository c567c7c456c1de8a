"""A changelog that people also edit: its lines, its headings and the releases that they name."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt

from difflore.files import lines_of
from difflore.tasks.notes.versions import Version, parse_version

_MAX_HEADING = 1000
_LINK_TARGET = re.compile(r"\]\([^()]*\)|\]\[[^\[\]]*\]")
_HTML = re.compile(r"(?<!\\)</?[A-Za-z][^<>]*>")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_UNRELEASED = re.compile(r"\bunreleased\b|\(development version\)|^(?:dev|next|upcoming)(?: release)?$", re.IGNORECASE)
_TITLE = re.compile(r"\b(?:changes|change ?log|history|release notes)\b", re.IGNORECASE)
_DATE = re.compile(r"\d{1,2}\.\d{1,2}\.\d{4}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NOT_TEXT = re.compile(r"\s*$|\[[^\]]+\]: |-{3,}\s*$")


@dataclass(frozen=True)
class Heading:
    """It fills the lines from `start` to before `end`."""

    start: int
    end: int
    level: int
    text: str

    @cached_property
    def words(self) -> list[str]:
        bare = re.sub(r"[\\`*]", "", _HTML.sub(" ", _LINK_TARGET.sub(" ", self.text[:_MAX_HEADING])))
        return [word.rstrip(".:") for word in re.findall(r"[^\s\[\](),]+", bare)]

    @cached_property
    def version(self) -> Version | None:
        """A year is the version only where nothing else is. Other scripts put no space around it."""
        words = (part for word in self.words for part in _NOT_ASCII.split(word) if not _DATE.fullmatch(part))
        return min(filter(None, map(parse_version, words)), key=lambda each: each.dated, default=None)

    @cached_property
    def unreleased(self) -> bool:
        return bool(_UNRELEASED.search(_LINK_TARGET.sub("", self.text[:_MAX_HEADING])))

    def names(self, tag: str | None) -> bool:
        """`1.2.0`, `v1.2.0` and `pkg-v1.2.0` are one release, unless both name a package."""
        if tag is None:
            return self.unreleased
        mine, other = self.version, parse_version(tag)
        if not (mine and other) or (not tag.isascii() and tag in self.words):
            return tag in self.words
        same_package = mine.family == other.family or not (mine.family and other.family)
        return same_package and mine.order == other.order


class Changelog:
    """Each line keeps its own ending; new lines get the commonest."""

    def __init__(self, text: str, newline: str | None = None) -> None:
        self.lines: list[str] = list(lines_of(text))
        pairs = text.count("\r\n")
        counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
        self.newline = newline or max(counts, key=counts.__getitem__)

    def __str__(self) -> str:
        return "".join(self.lines)

    def headings(self) -> list[Heading]:
        """Lines inside code blocks and comments are no headings."""
        tokens = MarkdownIt("commonmark").disable("inline").parse(str(self))
        return [
            Heading(token.map[0], token.map[1], int(token.tag[1]), tokens[index + 1].content)
            for index, token in enumerate(tokens)
            if token.type == "heading_open" and token.map and token.level == 0
        ]

    def releases(self, names: Container[str] = ()) -> list[tuple[Heading, int]]:
        """Return each heading with a version, a day or one of the `names`, and the line after its section's last."""
        outline = self.headings()
        if outline and outline[0].level == 1 and _TITLE.search(outline[0].text) and not outline[0].unreleased:
            del outline[0]  # "Changes since 1.0"
        found: list[tuple[Heading, int]] = []
        current = None
        for heading in outline:
            # Some tools put a patch release one level down; "Upgrading to 2.0" is only a part of its release.
            below = current is not None and heading.level > current.level
            opens = heading.unreleased or bool(heading.version and (not below or parse_version(heading.words[0])))
            opens = opens or (not below and any(word in names or _DAY.fullmatch(word) for word in heading.words))
            if current and (opens or not below):
                found.append((current, heading.start))
            current = heading if opens else current if below else None
        return [*found, (current, len(self.lines))] if current else found

    def hides(self, at: int) -> bool:
        """Whether a code block or a comment is still open at that line."""
        probe = Changelog("".join(self.lines[:at]) + "\n\n# probe")
        return not any(heading.end == len(probe.lines) for heading in probe.headings())

    def end_of_text(self, start: int, end: int) -> int:
        """Step back from `end` over blank lines, rules and link definitions."""
        return next((at for at in range(end, start, -1) if not _NOT_TEXT.match(self.lines[at - 1])), start)

    def insert(self, at: int, lines: list[str]) -> None:
        if at and not self.lines[at - 1].endswith(("\n", "\r")):
            self.lines[at - 1] += self.newline
        self.lines[at:at] = [line + self.newline for line in lines]

    def insert_block(self, at: int, lines: list[str]) -> None:
        """Insert lines with a blank one on either side."""
        above = [""] if at and self.lines[at - 1].strip() else []
        below = [""] if at < len(self.lines) and self.lines[at].strip() else []
        self.insert(at, [*above, *lines, *below])
