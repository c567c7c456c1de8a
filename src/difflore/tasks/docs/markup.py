"""Markdown, reStructuredText and AsciiDoc as passages: a paragraph, list item, table row, heading or block of code."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from difflore.diffs.languages import extension_of

_FENCE = re.compile(r"[\s>]*(?:[-*+] |\d+\. )?(`{3,}(?=[^`]*$)|~{3,})")
_HASHES = re.compile(r" {0,3}(#{1,6}) +(.*)")
_EQUALS = re.compile(r"(={1,6}) +(.*)")
_UNDERLINE = re.compile(r"([=\-~^\"'+*#`])\1{2,}\s*")
_DELIMITER = re.compile(r"-{4,}|\.{4,}|`{3}|/{4,}")
_ITEM = re.compile(r"\s*(?:[-*+]+ |\d+[.)] |\||<(?:tr|li)\b|\[[^\]]+\]: )")
_COMMENT = re.compile(r"<!--(?!\s*difflore:).*?(?:-->|\Z)", re.S)
_CODE_DIRECTIVE = re.compile(r"\s*\.\. (?:code|code-block|sourcecode|doctest|testcode|ipython|autosummary)::")
_RST_COMMENT = re.compile(r"\s*\.\.(?: (?!difflore:|[_\[|]|[\w:-]+::)|$)")

# A line is prose, code, hidden, or a heading of some depth.
_PROSE, _CODE, _HIDDEN = 0, -1, -2
_Marked = Iterator[tuple[int, str]]


@dataclass(slots=True)
class Passage:
    """`headings` are the titles that it stands under, outermost first; a heading stands under itself."""

    line: int
    code: bool
    headings: tuple[str, ...]
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def read_passages(path: str, text: str) -> list[Passage]:
    """Split a page. Comments are left out, apart from those addressed to difflore."""
    passages: list[Passage] = []
    titles: dict[int, str] = {}
    previous = _HIDDEN
    for number, (mark, line) in enumerate(FORMATS[extension_of(path)](text), 1):
        if mark == _HIDDEN or (mark == _PROSE and not line.strip()):
            previous = _HIDDEN
            continue
        if mark > 0:
            titles = {depth: title for depth, title in titles.items() if depth < mark} | {mark: line}
        if mark != previous or mark > 0 or (mark == _PROSE and _ITEM.match(line)):
            passages.append(Passage(number, mark == _CODE, tuple(titles.values())))
        passages[-1].lines.append(line)
        previous = mark
    return passages


def _markdown(text: str) -> _Marked:
    lines = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text).split("\n")
    fence = ""
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        opener = _FENCE.match(line)
        if fence:
            fence = "" if opener and opener[1].startswith(fence) and not line[opener.end() :].strip() else fence
            yield _CODE, line
        elif opener:
            fence = opener[1]
            yield _CODE, line
        elif heading := _HASHES.match(line):
            yield len(heading[1]), heading[2]
        elif line[:1].isalnum() and below[:1] in ("=", "-") and _UNDERLINE.fullmatch(below):
            yield 1 if below[0] == "=" else 2, line
        else:
            yield _PROSE, line


def _restructured(text: str) -> _Marked:
    lines = text.split("\n")
    styles: list[str] = []
    block, margin = _PROSE, 0
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        indent = len(line) - len(line.lstrip())
        if block != _PROSE and (indent > margin or not line.strip()):
            yield block, line
            continue
        block, margin = _PROSE, indent
        if _RST_COMMENT.match(line):
            block = _HIDDEN
        elif _CODE_DIRECTIVE.match(line) or (line.rstrip().endswith("::") and not line.startswith(".. ", indent)):
            block = _CODE
        if block == _HIDDEN or _UNDERLINE.fullmatch(line):
            yield _HIDDEN, line
        elif line.strip() and _UNDERLINE.fullmatch(below):
            if below[0] not in styles:
                styles.append(below[0])
            yield styles.index(below[0]) + 1, line
        else:
            yield _CODE if line.startswith((">>> ", "... "), indent) else _PROSE, line


def _asciidoc(text: str) -> _Marked:
    delimiter = ""
    for line in text.split("\n"):
        inside = _HIDDEN if (delimiter or line).startswith("/") else _CODE
        if delimiter:
            delimiter = "" if line.rstrip() == delimiter else delimiter
            yield inside, line
        elif (opener := _DELIMITER.match(line)) and (opener[0] in (line.rstrip(), "```")):
            delimiter = opener[0]
            yield inside, line
        elif heading := _EQUALS.match(line):
            yield len(heading[1]), heading[2]
        else:
            yield _HIDDEN if line.startswith("//") and "difflore:" not in line else _PROSE, line


FORMATS: dict[str, Callable[[str], _Marked]] = {
    **dict.fromkeys(("md", "mdx", "markdown", "rmd", "qmd"), _markdown),
    "rst": _restructured,
    **dict.fromkeys(("adoc", "asciidoc"), _asciidoc),
}
