"""The part of a changelog for a release that has no tag yet, and so may still grow.

Its first line is a record of the lines written into it: for each, the change's id and a checksum. That tells
a new entry from one that someone deleted, and an untouched line from an edited one.
"""

import re
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from difflore.errors import DiffloreError
from difflore.markdown import escape
from difflore.tasks.notes.changelog import Changelog, Heading
from difflore.tasks.notes.own_lines import own_bullets
from difflore.tasks.notes.release import Entry, Release
from difflore.tasks.notes.render import EMPTY, FULL_CHANGELOG, Format, entry_line, footer, section_heading
from difflore.tasks.notes.sections import BUILT_IN

_FORMAT = "1"
_RECORD = re.compile(r"<!-- difflore (\d+):(.*) -->\s*")
_BULLET = re.compile(r"^\s*[-*+] ", re.MULTILINE)
_ID = 8


def read_record(lines: Iterable[str]) -> dict[str, str]:
    match = next(filter(None, map(_RECORD.fullmatch, lines)), None)
    if match and match[1] != _FORMAT:
        raise DiffloreError(f"the changelog holds a record in format {match[1]}; this difflore reads {_FORMAT}")
    return dict(re.findall(r"(\w+):(\w+)", match[2])) if match else {}


def ids_of(release: Release) -> set[str]:
    """The release's changes, listed or not, as a record names them."""
    return {each.id[:_ID] for each in release.entries} | {each.id[:_ID] for each in release.omitted}


def _lines(release: Release, format: Format) -> dict[str, str]:
    return {entry.id[:_ID]: f"- {entry_line(entry, release, format)}" for entry in release.entries}


def _checksum(line: str) -> str:
    return f"{zlib.crc32(line.strip().encode()) >> 8:06x}"


class OpenSection(Changelog):
    """The lines under one release's heading."""

    def __init__(self, lines: list[str], newline: str) -> None:
        super().__init__("".join(line for line in lines if not _RECORD.fullmatch(line)), newline)
        self.record = read_record(lines)

    def update(self, release: Release, format: Format, level: int, path: Path) -> None:
        """Refresh the lines that nobody touched, and add the entries that this section has never had."""
        current = _lines(release, format)
        known, theirs = set(self.record), self._theirs()
        self.lines = [line for line in self.lines if line.strip() != EMPTY]
        self._refresh_footer(footer(release, format))
        self.rewrite({id_: current.get(id_) for id_ in ids_of(release)})
        new = [entry for entry in release.entries if entry.id[:_ID] not in known and not _mentions(theirs, entry)]
        bullets = own_bullets(path, [entry.id for entry in new]) if new and _BULLET.search(theirs) else ()
        told = {id_ for id_, bullet in bullets if bullet in theirs}
        for entry in new:
            if entry.id not in told:
                self._add(current[entry.id[:_ID]], entry, format, level)
        self.note(release, format)

    def note(self, release: Release, format: Format) -> None:
        """Record the release's lines as written. A tag closes the section."""
        written = {id_: _checksum(line) for id_, line in _lines(release, format).items()}
        self.record = {} if release.tagged else self.record | written

    def rewrite(self, lines: Mapping[str, str | None]) -> None:
        """Replace the untouched line of each id, or with None remove it, and its heading if that is left empty."""
        ours = {checksum: lines[id_] for id_, checksum in self.record.items() if id_ in lines}
        was_empty = {heading.text for heading, _ in self._empty_parts()}
        replaced = (ours.get(_checksum(line), line.rstrip("\r\n")) for line in self.lines)
        self.lines = [
            new + old[len(old.rstrip("\r\n")) :]
            for old, new in zip(self.lines, replaced, strict=True)
            if new is not None
        ]
        self.record = {id_: checksum for id_, checksum in self.record.items() if lines.get(id_, "") is not None}
        for heading, end in reversed(self._empty_parts()):
            if heading.text not in was_empty:
                del self.lines[heading.start : end]

    def with_record(self) -> list[str]:
        pairs = " ".join(f"{id_}:{checksum}" for id_, checksum in self.record.items())
        return [f"<!-- difflore {_FORMAT}: {pairs} -->{self.newline}", *self.lines] if pairs else self.lines

    def _theirs(self) -> str:
        ours = set(self.record.values())
        return "".join(line for line in self.lines if _checksum(line) not in ours)

    def _parts(self) -> list[tuple[Heading, int]]:
        outline = self.headings()
        return list(zip(outline, [*(each.start for each in outline[1:]), self._end()], strict=False))

    def _empty_parts(self) -> list[tuple[Heading, int]]:
        return [(heading, end) for heading, end in self._parts() if not "".join(self.lines[heading.end : end]).strip()]

    def _end(self) -> int:
        return next((at for at, line in enumerate(self.lines) if line.startswith(FULL_CHANGELOG)), len(self.lines))

    def _refresh_footer(self, line: str | None) -> None:
        if line and "".join(self.lines[self._end() :][:1]).rstrip().endswith("...HEAD"):
            self.lines[self._end()] = line + self.newline

    def _add(self, line: str, entry: Entry, format: Format, level: int) -> None:
        title, parts = section_heading(entry.section, format), self._parts()
        for heading, end in parts:
            if heading.text.casefold() == title.casefold():
                at = self.end_of_text(heading.end, end)
                return self.insert_block(at, [line]) if at == heading.end else self.insert(at, [line])
        later = BUILT_IN[BUILT_IN.index(entry.section) :] if entry.section in BUILT_IN else ()
        titles = {section_heading(name, format) for name in later}
        starts = (heading.start for heading, _ in parts if entry.breaking or heading.text in titles)
        return self.insert_block(next(starts, self.end_of_text(0, self._end())), [f"{'#' * level} {title}", "", line])


def _mentions(text: str, entry: Entry) -> bool:
    """Whether someone already wrote of the change, by its number, id or title."""
    number = rf"|(?:[#!]|/pull/|/merge_requests/){entry.number}\b" if entry.number else ""
    return bool(
        re.search(rf"\b{entry.id[:7]}{number}|[-*] {re.escape(escape(entry.title))}(?:\.?\s*$| \()", text, re.M)
    )
