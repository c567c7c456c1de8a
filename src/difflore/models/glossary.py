"""The gist, in English, of a title in another language."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

_WORD = re.compile(r"(?<![\w./@#`-])[^\W\d_]+(?![\w/@`-]|\.\w)")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans("\u0142\u0131", "li")  # Polish l and Turkish i, which have no accent to drop
_SPACED_SCRIPT = re.compile(r"[a-z\u0400-\u04ff]")
_SHORTEST_STEM = 3


@cache
def _glossary() -> tuple[dict[str, str], dict[str, str], list[str]]:
    """The sense of each word or stem, the sense of each entry in a script that is searched whole, and the actions."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    senses = {entry: sense for table in tables.values() for sense, text in table.items() for entry in text.split()}
    anywhere = {entry: sense for entry, sense in senses.items() if not _SPACED_SCRIPT.match(entry)}
    return senses, anywhere, list(tables["actions"])


def _sense(word: str, senses: dict[str, str]) -> str | None:
    plain = _ACCENT.sub("", unicodedata.normalize("NFD", word)).translate(_PLAIN_LETTERS)
    stems = (f"{plain[:end]}*" for end in range(len(plain), _SHORTEST_STEM - 1, -1))
    return next((senses[form] for form in (word, plain, *stems) if form in senses), None)


def gist(title: str) -> str:
    """Return what the glossary knows of a title, actions first; for an English title, nothing."""
    senses, anywhere, actions = _glossary()
    title = unicodedata.normalize("NFC", title).lower()
    found = [(match.start(), _sense(match[0], senses)) for match in _WORD.finditer(title)]
    if not title.isascii():
        found += [(title.find(entry), sense) for entry, sense in anywhere.items() if entry in title]
    known = sorted((sense not in actions, place, sense) for place, sense in found if sense)
    return " ".join(dict.fromkeys(sense for _, _, sense in known))
