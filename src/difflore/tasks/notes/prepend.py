"""Add releases to a changelog without touching what people wrote there."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from difflore.errors import DiffloreError, UsageError
from difflore.files import read_text, replacing
from difflore.tasks.notes.changelog import Changelog, Heading
from difflore.tasks.notes.open_section import OpenSection, ids_of, read_record
from difflore.tasks.notes.release import Release
from difflore.tasks.notes.render import Format, release_heading, render_release
from difflore.tasks.notes.versions import parse_version

MAX_CHANGELOG_BYTES = 16 * 2**20
MAX_CHANGELOG_LINES = 200_000

_ATTEMPTS = 5
_NEW_FILE = "# Changelog\n"
_OTHER_MARKUP = frozenset({".rst", ".adoc", ".asciidoc", ".rdoc", ".org", ".pod", ".html", ".xml", ".json", ".rd"})

Template = Callable[[Release], str]


class _ChangedMeanwhileError(Exception):
    pass


def prepend(path: Path, releases: Sequence[Release], format: Format, template: Template | None = None) -> bool:
    """Write the releases into the file, atomically and in its own encoding. Return whether it changed."""
    if path.suffix.lower() in _OTHER_MARKUP:
        raise UsageError(f"--prepend writes Markdown, which {path.name} is not; print the notes with a --template")
    from filelock import FileLock

    key = hashlib.sha256(os.fsencode(Path.home()) + os.fsencode(path.resolve())).hexdigest()[:16]
    with FileLock(Path(tempfile.gettempdir(), f"difflore-{key}.lock")):  # not in the work tree, where it would stay
        return _prepend(path, releases, format, template)


def _prepend(path: Path, releases: Sequence[Release], format: Format, template: Template | None) -> bool:
    for _ in range(_ATTEMPTS):
        before = _text_of(path)
        writer = _Writer(path, before if before.strip() else _NEW_FILE, releases, format)
        after = writer.with_rendered(template) if template else writer.with_releases()
        if after in (before, _NEW_FILE):
            return False
        with suppress(_ChangedMeanwhileError), replacing(path) as scratch:
            scratch.write_bytes(after.encode(json.detect_encoding(path.read_bytes()) if before else "utf-8"))
            if _text_of(path) != before:  # an editor saved it: start again from that
                raise _ChangedMeanwhileError
        if _text_of(path) == after:
            return True
    raise DiffloreError(f"{path} keeps changing; run again once nothing else writes to it")


def _text_of(path: Path) -> str:
    text = read_text(path, limit=MAX_CHANGELOG_BYTES) if path.exists() else ""
    if max(text.count("\n"), text.count("\r")) > MAX_CHANGELOG_LINES:
        raise DiffloreError(f"{path} is over the limit of {MAX_CHANGELOG_LINES:,} lines")
    return text


class _Writer:
    """`releases` are newest first. The file is parsed again only after an edit, and new sections are one edit."""

    def __init__(self, path: Path, text: str, releases: Sequence[Release], format: Format) -> None:
        self._path, self._log, self._releases, self._format = path, Changelog(text), releases, format
        names = (name for release in releases for name in (release.version, release.previous) if name)
        self._ages = {name: age for age, name in enumerate(names)}
        self._parsed: tuple[list[str], list[tuple[Heading, int]]] = [], []

    @property
    def _outline(self) -> list[tuple[Heading, int]]:
        if self._parsed[0] != self._log.lines:
            self._parsed = list(self._log.lines), self._log.releases(self._ages)
        return self._parsed[1]

    def with_rendered(self, template: Template) -> str:
        """A template's lines are opaque, so its release is written once and then left alone."""
        headings, sections = self._log.headings(), []
        for release in self._releases:
            text, name = template(release), release.version
            if name is None:
                if not release.entries:
                    continue
                raise UsageError(
                    "a template's section is never updated: name the unreleased changes with --tag or --bump"
                )
            own = [heading for heading in Changelog(text).headings() if heading.names(name)]
            if not own:
                raise DiffloreError(f"to prepend, the template must print a Markdown heading that holds '{name}'")
            if not any(heading.names(name) for heading in headings):
                headings += own
                sections.append((release, text.replace("\r\n", "\n").strip("\n").split("\n")))
        self._insert(sections)
        return str(self._log)

    def with_releases(self) -> str:
        records = [(heading, read_record(self._log.lines[heading.end : end])) for heading, end in self._outline]
        # A release that the file has, with no record, is its maintainer's text for good.
        settled = [heading for heading, record in records if not record]
        opened = [heading for heading, record in records if record]
        recorded = {id_ for _, record in records for id_ in record}
        new = []
        for release in reversed(self._releases):
            if not release.tagged or any(heading.names(release.version) for heading in settled):
                continue
            if recorded & ids_of(release) or any(heading.names(release.version) for heading in opened):
                self._add(release)
            else:
                new.append(release)
            settled.append(Heading(0, 0, 0, release_heading(release, self._format)))
        level = self._level()
        self._insert([(release, self._section(release, level)) for release in reversed(new)])
        for release in self._releases:
            if not (release.tagged or (release.version and any(each.names(release.version) for each in settled))):
                self._add(release)
        return str(self._log)

    def _level(self) -> int:
        return self._outline[0][0].level if self._outline else 2

    def _section(self, release: Release, level: int) -> list[str]:
        heading, *rest = render_release(release, self._format, level).split("\n")[:-1]
        if release.tagged:
            return [heading, *rest]
        section = OpenSection([f"{line}\n" for line in rest], "\n")
        section.note(release, self._format)
        return [heading, *(line.removesuffix("\n") for line in section.with_record())]

    def _add(self, release: Release) -> None:
        if own := self._own_section(release):
            self._update(*own, release)
        elif release.entries or release.version:
            self._withdraw(release)
            self._insert([(release, self._section(release, self._level()))])

    def _own_section(self, release: Release) -> tuple[Heading, int] | None:
        """The section of that name; else the open one, which becomes the release that holds all its changes."""
        for heading, end in self._outline:
            if heading.names(release.version):
                return heading, end
        for heading, end in self._outline:
            written = read_record(self._log.lines[heading.end : end]).keys()
            if written <= ids_of(release) if written else heading.unreleased and not release.tagged:
                return heading, end
        return None

    def _update(self, heading: Heading, end: int, release: Release) -> None:
        log = self._log
        title, old = log.lines[heading.start : heading.end], log.lines[heading.end : end]
        # New changes after a section was named do not take its name away.
        if release.version and not heading.names(release.version):
            title = [f"{'#' * heading.level} {release_heading(release, self._format)}{log.newline}"]
        section = OpenSection(old, log.newline)
        section.update(release, self._format, heading.level + 1, self._path)
        lines = section.lines
        if lines and lines[0].strip() and lines[0] not in old:
            section.insert(0, [""])
        if end < len(log.lines) and lines and lines[-1].strip() and lines[-1] != log.lines[end - 1]:
            section.insert(len(lines), [""])
        title[-1] = title[-1].rstrip("\r\n") + log.newline
        log.lines[heading.start : end] = [*title, *section.with_record()]

    def _withdraw(self, release: Release) -> None:
        """Take a release's untouched lines out of the open sections, now that it gets its own."""
        log = self._log
        for heading, end in reversed(self._outline):
            if read_record(log.lines[heading.end : end]):
                section = OpenSection(log.lines[heading.end : end], log.newline)
                section.rewrite(dict.fromkeys(ids_of(release)))
                log.lines[heading.end : end] = section.with_record()

    def _insert(self, sections: list[tuple[Release, list[str]]]) -> None:
        """`sections` are newest first. Failing a lower release, one goes last, but before the link definitions."""
        outline = self._outline
        end = self._log.end_of_text(0, outline[-1][1] if outline else len(self._log.lines))
        blocks: dict[int, list[str]] = {}
        for release, lines in _highest_first(sections):
            at = next((heading.start for heading, _ in outline if self._goes_above(release, heading)), end)
            blocks.setdefault(at, []).extend(["", *lines])
        if end in blocks and self._log.hides(end):
            raise DiffloreError("the changelog ends inside a code block or a comment, which would hide the notes")
        for at in sorted(blocks, reverse=True):
            self._log.insert_block(at, blocks[at][1:])

    def _goes_above(self, release: Release, heading: Heading) -> bool:
        if release.version is None or heading.unreleased:
            return release.version is None
        if release.tagged and heading.version and (version := parse_version(release.version)):
            return heading.version.order < version.order
        age = self._ages[release.version]
        return all(self._ages.get(word, age) >= age for word in heading.words)


def _highest_first(sections: list[tuple[Release, list[str]]]) -> list[tuple[Release, list[str]]]:
    """By version where all have one, which puts a fix to an older version beside it; else as they came."""
    orders = [version.order for release, _ in sections if (version := parse_version(release.version or ""))]
    if len(orders) < len(sections):
        return sections
    return [section for _, section in sorted(zip(orders, sections, strict=True), key=lambda x: x[0], reverse=True)]
