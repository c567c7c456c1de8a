"""How a repository writes its subjects, and a plain subject written that way."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from difflore.conventions import GITMOJI, TYPES

Scheme = Literal["plain", "conventional", "numpy", "bracket", "gitmoji", "area"]
Place = Literal["start", "scope", "after prefix", "end", "trailer"]

MIN_ROOM = 24
BODY_WIDTH = 72

_NUMPY = dict(zip(TYPES, ("BUG", "ENH", "DOC", "PERF", "MAINT", "STY", "TST", "BLD", "CI", "MAINT"), strict=True))
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*(?:-[a-z]+)*[,:]?")
# "fix: fix leak" says it twice, but "fix and test" or "fix up" needs its verb.
_SECOND_FIX = re.compile(r"^fix (?!(?:and|or|for|up|to|in|of|on|it|&) )(?=\S+ \S)", re.IGNORECASE)
_NEEDS_SELECTOR = "♻⚡"  # without U+FE0F, these show as text


@dataclass(frozen=True, slots=True)
class Ticket:
    """A ticket's id, where it goes, and the `form` around it, such as `[{}] `."""

    id: str
    place: Place
    form: str = "{}"

    @property
    def text(self) -> str:
        return self.form.format(self.id)


@dataclass(frozen=True, slots=True)
class Style:
    """The style for one change. `form` wraps the type or area; `strict` keeps to commitlint's conventional preset."""

    scheme: Scheme = "plain"
    form: str = "{}: "
    spellings: Mapping[str, str] = field(default_factory=dict)
    scope: str = ""
    breaking: bool = False
    emoji: Literal["", "emoji", "shortcode"] = ""
    emoji_first: bool = True
    capital: bool = True
    stop: bool = False
    ticket: Ticket | None = None
    strict: bool = False
    max_length: int = 72

    def subject(self, text: str, type_: str) -> str:
        """Dress a plain subject. One that is still too long loses its last words."""
        style = self._roomy(type_)
        if type_ == "fix" and self.scheme == "conventional":
            text = _SECOND_FIX.sub("", text)
        text, room = style._cased(" ".join(text.split())), style._room(type_)
        if len(text) > room:
            text = (text[: room + 1].rpartition(" ")[0] or text[:room]).rstrip(" ,;:")
        return style._dress(text.rstrip(". "), type_)

    def room(self, type_: str) -> int:
        """How many characters a plain subject may have."""
        return self._roomy(type_)._room(type_)

    def body(self, bullets: Iterable[str], type_: str, lead: str = "") -> str:
        """Return a wrapped paragraph and bullets, then the ticket if it goes in a trailer."""
        paragraph = textwrap.fill(_capitalised(lead), BODY_WIDTH, break_on_hyphens=False)
        listing = "\n".join(_bullet(_capitalised(text) if self.capital else text) for text in bullets if text.strip())
        ticket = self._roomy(type_).ticket
        trailer = ticket.text if ticket and ticket.place == "trailer" else ""
        return "\n\n".join(filter(None, (paragraph, listing, trailer)))

    def _roomy(self, type_: str) -> "Style":
        """Give up the scope, then the ticket's place in the subject, before the subject itself is squeezed out."""
        style = self if self._room(type_) >= MIN_ROOM else replace(self, scope="")
        if style._room(type_) < MIN_ROOM and self.ticket:
            style = replace(style, ticket=Ticket(self.ticket.id, "trailer", "Refs: {}"))
        return style

    def _room(self, type_: str) -> int:
        return self.max_length - len(self._dress("", type_))

    def _cased(self, text: str) -> str:
        if self.capital:
            return _capitalised(text)
        text = uncapitalised(text)
        if not self.strict:
            return text
        # Commitlint reads a scope up to the last "): ". It refuses a capital, unless the name is quoted.
        first, space, rest = re.sub(r"\)!?: ", ") ", text).partition(" ")
        return f"`{first}`{space}{rest}" if first[:1].isupper() else f"{first}{space}{rest}"

    def _dress(self, text: str, type_: str) -> str:
        at = {self.ticket.place: self.ticket.text} if self.ticket else {}
        prefix, emoji = self._prefix(type_, at.get("scope") or self.scope), self._emoji(type_)
        lead = emoji + prefix if self.emoji_first else prefix + emoji
        return f"{at.get('start', '')}{lead}{at.get('after prefix', '')}{text}{'.' * self.stop}{at.get('end', '')}"

    def _prefix(self, type_: str, scope: str) -> str:
        if self.scheme == "area":
            return self.form.format(scope) if scope else ""
        if self.scheme in ("plain", "gitmoji"):
            return ""
        word = self.spellings.get(type_) or (_NUMPY[type_] if self.scheme == "numpy" else type_)
        if self.scheme == "conventional":
            word += (f"({scope})" if scope else "") + "!" * self.breaking
        return self.form.format(word)

    def _emoji(self, type_: str) -> str:
        if not self.emoji:
            return ""
        mark, code = next(iter(GITMOJI[type_].items()))
        return f":{code}: " if self.emoji == "shortcode" else mark + "\ufe0f" * (mark in _NEEDS_SELECTOR) + " "


def printable(text: str) -> str:
    """A text as one line, without control characters."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def opens_with_word(text: str) -> bool:
    """Whether a text starts with an ordinary word, whose case is a matter of style, and not with a name."""
    return bool(_PLAIN_WORD.fullmatch(text.partition(" ")[0]))


def uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:] if opens_with_word(text) else text


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if opens_with_word(text) else text


def _bullet(text: str) -> str:
    words = " ".join(text.split())
    return textwrap.fill(words, BODY_WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
