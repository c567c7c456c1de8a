"""The one way from a `Change` to what the classifier reads, in training and in use.

Nothing here reads what only some sources supply (hunk headings, modes, authors), so a commit, its
patch file and its record give the same input.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from math import sqrt
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from difflore.change import Change, FileDiff
from difflore.conventions import strip_prefix
from difflore.diffs.edits import FileEdits, by_weight, read_edits
from difflore.diffs.languages import extension_of
from difflore.diffs.phrases import VERSION
from difflore.diffs.roles import role_of
from difflore.diffs.symbols import split_words, stem
from difflore.models.glossary import gist
from difflore.prose import plain_lines, without_colour

INPUT_VERSION = 1
VIEWS = ("both", "text", "diff")

_FILES_READ = 10
_LINES_READ = 80
_SIZES = ((0, "none"), (2, "tiny"), (8, "small"), (30, "medium"), (120, "large"))
_REFERENCE = re.compile(r"\s*\(?[#!]\d+\)?")
_NOT_LATIN = re.compile(r"[^\W\d_A-Za-z\u00c0-\u024f]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_CHANGELOG_SECTION = re.compile(
    r"[ +]\W*(added|fixed|changed|removed|deprecated|security|(?:new )?features|bug ?fixes)\W*$", re.I
)


@dataclass(frozen=True, slots=True)
class Part:
    """The text or the diff of a change. The encoder reads `lead`, and `rest` as far as there is room.

    A `glossed` text has a title in another language, of which only the gist is understood.
    """

    lead: str
    rest: str
    key: str
    hashes: NDArray[np.uint32]
    values: NDArray[np.float32]
    glossed: bool = False


@dataclass(frozen=True, slots=True)
class Input:
    text: Part | None
    diff: Part | None

    @property
    def view(self) -> str:
        return "text" if not self.diff else "both" if self.text else "diff"

    def seen_as(self, view: str) -> "Input":
        """Drop a part, unless it is the only one."""
        if self.view != "both" or view == "both":
            return self
        return Input(self.text, None) if view == "text" else Input(None, self.diff)

    @property
    def encoder_text(self) -> str:
        parts = (self.text, self.diff)
        return " | ".join([part.lead if part else "" for part in parts] + [p.rest for p in parts if p and p.rest])

    @property
    def features(self) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
        parts = [part for part in (self.text, self.diff) if part]
        parts.append(_part("", "", "", [("keys", 0.4, [" ".join(part.key for part in parts)])]))
        return np.concatenate([part.hashes for part in parts]), np.concatenate([part.values for part in parts])


def build_input(change: Change) -> Input:
    return Input(_text_part(change), _diff_part(change.files) if change.files else None)


def _part(lead: str, rest: str, key: str, groups: Iterable[tuple[str, float, Iterable[str]]]) -> Part:
    """Hash each group's distinct features, scaled so that the group as a whole has its given weight."""
    hashes: list[int] = []
    values: list[float] = []
    for name, weight, features in groups:
        seed = zlib.crc32(name.encode())
        found = sorted({zlib.crc32(feature.encode(), seed) for feature in features})
        hashes += found
        values += [weight / sqrt(len(found) + 2)] * len(found)
    return Part(lead, rest, key, np.array(hashes, np.uint32), np.array(values, np.float32))


def _is_readable(line: str) -> bool:
    """The models know English. With no gist to go by, the odd Latin word in another script would mislead them."""
    return line.isascii() or len(_NOT_LATIN.findall(line)) < 2 * len(_LATIN_WORD.findall(line))


def _text_part(change: Change) -> Part | None:
    subjects = [message.strip().partition("\n")[0] for message in change.commits[:12]]
    title, *subjects = (
        _REFERENCE.sub("", strip_prefix(without_colour(normalize("NFC", s[:300])))).strip()
        for s in (change.title, *subjects)
    )
    subjects = [subject for subject in dict.fromkeys(subjects) if subject != title and _is_readable(subject)]
    lines = (normalize("NFC", line.lstrip("*- ")) for line in plain_lines(change.body) if _is_readable(line))
    body = " ".join(line for line in lines if line != title and line not in subjects)[:600]
    glossed = gist(title)
    title = f"{glossed} {title}".strip() if glossed else title if _is_readable(title) else ""
    if not (title or body or subjects):
        return None
    if not title and subjects:
        title, *subjects = subjects
    words = [stem(word) for word in split_words(title)]
    first = words[0] if words else ""
    opening = split_words(title.rpartition(": ")[2])[:1]
    groups = [
        ("title", 1.6, words),
        ("pairs", 1.0, map(" ".join, pairwise(["^", *words, "$"]))),
        ("verb", 1.0, map(stem, opening)),
        ("body", 0.9, map(stem, split_words(body))),
        ("commits", 0.7, map(stem, split_words(" ".join(subjects)))),
        ("commit verbs", 0.5, (stem(word) for subject in subjects for word in split_words(subject)[:1])),
    ]
    said = body.split()
    rest = [*said[:26], *"; ".join(subjects).split()[:18], *said[26:]]
    return replace(_part(title[:140], " ".join(rest), first, groups), glossed=bool(glossed))


def _size(count: int) -> str:
    return next((name for most, name in _SIZES if count <= most), "huge")


def _diff_part(files: tuple[FileDiff, ...]) -> Part:
    ranked = by_weight(files)
    logs = [file for file in ranked[_FILES_READ:] if role_of(file.path) == "changelog"][:1]
    edits = [read_edits(file, _LINES_READ) for file in ranked[:_FILES_READ] + logs]
    commented = {each.file.path for each in edits if each.only_comments and each.role == "source"}
    formatted = {each.file.path for each in edits if each.reformatted}
    roles = [
        "comments" if f.path in commented else "format" if f.path in formatted else role_of(f.path) for f in ranked
    ]
    present = list(dict.fromkeys(roles))
    main_role = "source" if "source" in present else present[0]
    main_files = [file for file, role in zip(ranked, roles, strict=True) if role == main_role]
    main = [each for each, role in zip(edits[:_FILES_READ], roles, strict=False) if role == main_role]
    added, removed = sum(file.added for file in main_files), sum(file.removed for file in main_files)

    old, new = (
        Counter(split_words(" ".join(t[:160] for e in main for t in side(e)))) for side in (_old_lines, _new_lines)
    )
    gained, lost = list(new - old), list(old - new)
    signs = list(dict.fromkeys(_signs(edits, main, gained, lost)))
    notes = " ".join(line for each in edits if each.role == "changelog" for line in _changelog_lines(each))
    tests = " ".join(name for each in edits if each.role == "test" for name in (*each.new.tests, *each.new.definitions))
    comments = " ".join(line for each in main for line in each.new.comments[:8])
    defined = [word for each in main for definition in each.defined for word in split_words(definition.name)]
    shape = f"{_size(added)} {_size(removed)}"
    key = f"{main_role} {'grows' if added > 2 * removed else 'shrinks' if removed > added else 'even'}"
    groups = [
        ("roles", 1.4, [*present, " ".join(sorted(present)), f"top {present[0]}", f"main {main_role}"]),
        (
            "shape",
            1.2,
            [key, f"{main_role} {shape}", f"+{_size(added)}", f"-{_size(removed)}", f"n{_size(len(files))}"],
        ),
        ("states", 0.7, (f"{role} {file.status}" for file, role in zip(ranked, roles, strict=True))),
        ("signs", 1.5, [*signs, *(f"{sign} {key}" for sign in signs)]),
        ("paths", 0.7, (w for f in ranked[:6] for w in (*split_words(f.path), f".{extension_of(f.path)}"))),
        ("gained", 0.9, gained[:150]),
        ("lost", 0.7, lost[:150]),
        ("wholly new", 0.6, islice((word for word in gained if word not in old), 60)),
        ("notes", 0.9, map(stem, split_words(notes)[:25])),
        ("tests", 0.5, map(stem, split_words(tests)[:40])),
        ("comments", 0.4, map(stem, split_words(comments)[:60])),
    ]
    lead = f"{' '.join(present[:4])} {shape} {' '.join(signs)} {' '.join(split_words(notes)[:5])}".strip()
    names = " ".join(split_words(ranked[0].name)[:4] + defined[:5])
    return _part(
        lead,
        f"{names} + {' '.join(gained[:14])} - {' '.join(lost[:8])} {' '.join(split_words(tests)[:10])}",
        key,
        groups,
    )


def _old_lines(edits: FileEdits) -> list[str]:
    return edits.old.code + edits.old.imports or edits.old.comments


def _new_lines(edits: FileEdits) -> list[str]:
    return edits.new.code + edits.new.imports or edits.new.comments


def _signs(edits: list[FileEdits], main: list[FileEdits], gained: list[str], lost: list[str]) -> Iterator[str]:
    """One plain word for each thing that the edits do."""
    defined = {each.name: each for file in main for each in file.defined}
    undefined = {each.name for file in main for each in file.undefined}
    fresh = [each for name, each in defined.items() if name not in undefined]
    if fresh:
        yield "public" if any(each.public for each in fresh) else "private"
    if len(fresh) > 3:
        yield "many"
    if undefined - defined.keys():
        yield "removes"
    if undefined & defined.keys() or any(each.file.status == "renamed" for each in main):
        yield "moves"
    if any(len(new.line) > len(file.old.definitions[new.name].line) + 4 for file in main for new in file.redefined):
        yield "parameter"
    if any(each.file.status == "added" for each in main):
        yield "new"
    if not fresh and not {"if", "unless", "guard"}.isdisjoint(gained):
        yield "guard"
    if "deprecated" in gained or "deprecate" in gained or "obsolete" in gained:
        yield "obsolete"
    if any(each.role == "test" and len(each.new.tests) + len(each.defined) > len(each.old.tests) for each in edits):
        yield "tested"
    lines = [line for each in main for line in each.new.code]
    if lines and 2 * sum(bool(VERSION.search(line)) for line in lines[:20]) > len(lines[:20]):
        yield "version"
    if len(lines) > 5 and len(gained) + len(lost) < len(lines) / 2:
        yield "same"


def _changelog_lines(edits: FileEdits) -> Iterator[str]:
    """The section that a new changelog entry went into, a fragment's kind, and the entry."""
    if edits.file.status == "added":
        yield " ".join(split_words(edits.file.name)[:2])
    for hunk in edits.file.hunks[:1]:
        section = ""
        for line in hunk.lines[:12]:
            if match := _CHANGELOG_SECTION.match(line):
                section = match[1]
            elif line[0] == "+" and len(line) > 12:
                break
        yield section
    yield from (line for line in edits.new.code[:4] if line[0] != "#")
