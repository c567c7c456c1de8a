"""Changes and queries to terms: the one reading of text that the embedder and the search index share."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

from Stemmer import Stemmer

from difflore.change import Change, FileDiff, Hunk
from difflore.diffs.roles import role_of

INPUT_VERSION = 1

MAX_BODY = 4_000
MAX_PATHS = 100
MAX_FILES = 40
MAX_DIFF = 24_000
MIN_FILE = 1_200

_NAME = re.compile(r"\w+")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_NOISE = re.compile(r"[0-9a-f]{16,}|(?:[A-Za-z]+\d+){5}")
_TRAILER = re.compile(r"^(?:\w+-)+(?:[Bb]y|[Ii]d): .*", re.MULTILINE)
_ADDED, _REMOVED, _CONTEXT = (re.compile(rf"^[{mark}].*", re.MULTILINE) for mark in "+- ")
_MAX_NAME = 80
_UNREAD_ROLES = ("lock", "generated", "asset")


@dataclass(frozen=True, slots=True)
class Document:
    """How often each term occurs in each part of a change.

    `edited` counts what the added and the removed lines do not have in common, and `nearby` the rest of the hunks.
    `shape` holds marks in place of words, such as `<deleted>`, from which the embedder learns what "drop" looks like.
    """

    title: Counter[str]
    body: Counter[str]
    paths: Counter[str]
    edited: Counter[str]
    nearby: Counter[str]
    shape: Counter[str]

    @property
    def fields(self) -> tuple[Counter[str], ...]:
        return self.title, self.body, self.paths, self.edited, self.nearby, self.shape


def build_document(change: Change) -> Document:
    edited: list[str] = []
    nearby: list[str] = []
    for _, hunks in excerpts(change):
        text = "\n".join(hunk.text for hunk in hunks)
        added, removed = (Counter(terms_of("".join(side.findall(text)))) for side in (_ADDED, _REMOVED))
        for term in {**added, **removed}:
            gained, lost = added.get(term, 0), removed.get(term, 0)
            edited += [term] * abs(gained - lost)
            nearby += [term] * min(gained, lost)
        nearby += terms_of(" ".join([*(hunk.heading for hunk in hunks), *_CONTEXT.findall(text)]))
    body = _TRAILER.sub("", "\n".join([change.branch, change.body, *change.commits])[:MAX_BODY])
    paths = " ".join(f"{file.path} {file.old_path}" for file in change.files[:MAX_PATHS])
    texts = map(terms_of, (change.title[:MAX_BODY], body, paths))
    shape = (f"<{mark}>" for mark in _shape(change.files, len(edited), len(nearby)))
    return Document(*map(Counter, (*texts, edited, nearby, shape)))


def _shape(files: tuple[FileDiff, ...], edited: int, nearby: int) -> list[str]:
    """What happened to which kinds of file, and rough classes of the change's size and direction."""
    if not files:
        return []
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    kinds = sorted({(file.status, role_of(file.path)) for file in files[:MAX_PATHS]})
    return [
        *sorted({status for status, _ in kinds}),
        *(f"{status}-{role}" for status, role in kinds),
        "only-" + "-".join(sorted({role for _, role in kinds})),
        f"files-{min(len(files).bit_length(), 6)}",
        f"lines-{min((added + removed).bit_length(), 11)}",
        f"growth-{round(8 * added / (added + removed or 1))}",
        f"rewritten-{(64 * edited // (edited + nearby or 1)).bit_length()}",
    ]


def excerpts(change: Change) -> Iterator[tuple[FileDiff, list[Hunk]]]:
    """Yield the hunks that are read, source files first. Room that a short file leaves goes to the longer ones."""
    files = [file for file in change.files if file.hunks and role_of(file.path) not in _UNREAD_ROLES]
    files = sorted(files, key=lambda file: role_of(file.path) != "source")[:MAX_FILES]
    share, room = MAX_DIFF, MAX_DIFF
    for index, size in enumerate(sorted(sum(len(hunk.text) for hunk in file.hunks) for file in files)):
        share = max(room // (len(files) - index), MIN_FILE)
        room -= min(size, share)
    for file in files:
        yield file, list(_first(file.hunks, share))


def _first(hunks: tuple[Hunk, ...], room: int) -> Iterator[Hunk]:
    for hunk in hunks:
        if len(hunk.text) > room:
            if text := hunk.text[:room].rpartition("\n")[0]:
                yield Hunk(hunk.old_start, hunk.new_start, hunk.heading, text)
            return
        room -= len(hunk.text)
        yield hunk


def terms_of(text: str) -> list[str]:
    """Return the stems of the words in prose or code. `parseHTTPDate` gives three, and its two pairs of neighbours."""
    return list(chain.from_iterable(map(_terms_of_name, _NAME.findall(text))))


def words_of(text: str) -> list[str]:
    """Return lower-case words, with identifiers split, and two characters at a time of Chinese and Japanese."""
    words: list[str] = []
    for word in _WORD.findall(text):
        words += map("".join, pairwise(word)) if len(word) > 1 and _UNSPACED.match(word) else [word.casefold()]
    return words


def stems_of(words: list[str]) -> list[str]:
    stems: list[str] = Stemmer("english", 0).stemWords(words)  # one stemmer cannot serve two threads
    return stems


def pairs_of(stems: list[str]) -> list[str]:
    """Join neighbours, so that "connection pool" finds `ConnectionPool`."""
    return [f"{first}_{second}" for first, second in pairwise(stems)]


def is_pair(term: str) -> bool:
    return "_" in term


@lru_cache(maxsize=2**17)
def _terms_of_name(name: str) -> tuple[str, ...]:
    if len(name) > _MAX_NAME or _NOISE.match(name):
        return ()
    stems = stems_of(words_of(name))
    return (*stems, *pairs_of(stems))
