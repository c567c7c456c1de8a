"""Explicit references between issues and changes: `Fixes #12`, a tracker's key, a link, a commit id."""

import re
from dataclasses import dataclass

from difflore.conventions import CLOSES
from difflore.tasks.search.store import Store

# Why a change comes before those that only resemble the query, strongest first.
REASONS = ("closes", "mentions", "named")

_REFERENCE = (
    r"(?:(?<![\w&])[#!]|\bgh-|\bissue[ -]#?|/(?:issues|pull|merge_requests)/)(\d{1,9})\b"
    r"|(?-i:\b(?!(?:UTF|SHA|ISO|RFC)-)([A-Z][A-Z\d]{1,15}-\d{1,9}))\b"
)
_ANY = re.compile(_REFERENCE, re.IGNORECASE)
_CLOSING = re.compile(
    rf"\b{CLOSES}"
    rf"(?:(?:[:, ]|\band\b){{1,6}}(?:https?://\S{{1,200}}?)?(?:{_REFERENCE}))+",
    re.IGNORECASE,
)
_NUMBER_FIELD = re.compile(r'^number:\s*(\d{1,9})\s*$|"number":\s*(\d{1,9})\b', re.MULTILINE | re.IGNORECASE)
_NUMBERED_FILE = re.compile(r"^(?:issue)?(\d+)$", re.IGNORECASE)
_COMMIT = re.compile(r"\b[0-9a-f]{7,64}\b")
_MAX_NAMED = 100


@dataclass(frozen=True, slots=True)
class References:
    """`own` is the issue's number or key. `numbers` and `commits` are the pull requests and commits that it names."""

    own: str | None = None
    numbers: tuple[int, ...] = ()
    commits: tuple[str, ...] = ()


def mentions_in(message: str) -> dict[str, bool]:
    """Return the issues that a message mentions, and whether it says that it closes each."""
    closed = {key for match in _CLOSING.finditer(message) for key in _keys(match[0])}
    return {key: key in closed for key in _keys(message)}


def references_in(text: str, file_stem: str = "") -> References:
    """Read an issue or a query. Its own number is a `number` field, in its file's name, or on its first line."""
    fields = [plain or quoted for plain, quoted in _NUMBER_FIELD.findall(text)]
    named = _NUMBERED_FILE.findall(file_stem) or _keys(file_stem.replace("_", "-"))
    own = next(iter([*fields, *named, *_keys(text.strip().partition("\n")[0])]), None)
    own = own and own.lstrip("0")  # exports pad their numbers
    numbers = dict.fromkeys(int(key) for key in _keys(text) if key.isdecimal())
    commits = dict.fromkeys(_COMMIT.findall(text.lower()))
    return References(own, tuple(numbers)[:_MAX_NAMED], tuple(commits)[:_MAX_NAMED])


def referred_entries(store: Store, references: References) -> dict[int, str]:
    """Return the entries that explicit references lead to, each with the strongest of the REASONS."""
    found: dict[int, str] = {}
    for number in references.numbers:
        found |= dict.fromkeys(store.column("SELECT entry FROM entries WHERE number = ?", number), "named")
    for start in references.commits:
        entries = store.column("SELECT entry FROM entries WHERE id >= ? AND id < ?", start, f"{start}g")
        found |= dict.fromkeys(entries, "named")
    for entry, closes in store.execute("SELECT entry, closes FROM mentions WHERE issue = ?", (references.own,)):
        found[entry] = "closes" if closes else "mentions"
    return found


def _keys(text: str) -> list[str]:
    return [number or key for number, key in _ANY.findall(text)]
