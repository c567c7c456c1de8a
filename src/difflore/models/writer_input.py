"""The one way from an account to what the writer reads, and between subjects and what it writes.

Names and versions become single placeholder characters, so the model copies them exactly or not at all.
"""

import re
from dataclasses import dataclass

from difflore.diffs.phrases import VERSION
from difflore.diffs.symbols import split_words

INPUT_VERSION = 1
PLACEHOLDERS = "".join(chr(0xE000 + index) for index in range(24))

_TERM = re.compile(rf"(?P<v>v(?=\d+\.\d))?(?P<name>(?:{VERSION.pattern})(?!\w)|\w+)")
_PLAIN = re.compile(r"[A-Za-z][a-z]*|[A-Z]{2,6}s?|v?\d{1,3}")
_PLACEHOLDER = re.compile(f"[{PLACEHOLDERS}]")
# Spellings that cost the model's tokenizer one piece and not two or three.
_CHEAPER = ((" - ", " \u2013 "), (" )", ")"), (" == ", " is "), (" != ", " not "))


@dataclass(frozen=True, slots=True)
class WriterInput:
    """`text` is what the model reads; `names` are what its placeholders stand for, in order."""

    text: str
    names: tuple[str, ...]

    def mask(self, subject: str) -> str:
        """Return a subject as the model should write it."""
        marks = dict(zip(self.names, PLACEHOLDERS, strict=False))
        return _TERM.sub(lambda term: (term["v"] or "") + marks.get(term["name"], term["name"]), subject)

    def unmask(self, output: str) -> str | None:
        """Put the names back, or return None if the model made one up."""
        if any(PLACEHOLDERS.index(mark) >= len(self.names) for mark in _PLACEHOLDER.findall(output)):
            return None
        return _PLACEHOLDER.sub(lambda mark: self.names[PLACEHOLDERS.index(mark[0])], output)


def names_in(text: str) -> list[str]:
    """The identifiers and versions in a text: whatever is not an ordinary word."""
    return [term["name"] for term in _TERM.finditer(text) if not _PLAIN.fullmatch(term["name"])]


def build_input(account: str) -> WriterInput:
    """Replace each name by a placeholder, followed the first time by the words that it is made of."""
    marks: dict[str, str] = {}

    def replace(term: re.Match[str]) -> str:
        name, lead = term["name"], term["v"] or ""
        if _PLAIN.fullmatch(name):
            return term[0]
        if name in marks:
            return lead + marks[name]
        words = "" if VERSION.fullmatch(name) else " ".join([w for w in split_words(name) if w.isascii()][:5])
        if len(marks) == len(PLACEHOLDERS):
            return words
        marks[name] = PLACEHOLDERS[len(marks)]
        return f"{lead}{marks[name]} {words}".rstrip()

    text = _TERM.sub(replace, _PLACEHOLDER.sub("", account))
    for spelling, cheaper in _CHEAPER:
        text = text.replace(spelling, cheaper)
    return WriterInput(text, tuple(marks))
