"""Add releases to a changelog without touching what people wrote there."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from difflore.errors import DiffloreError, UsageError
from difflore.files import read_text, replacing
from difflore.tasks.notes.changelog import Changelog, Heading
from difflore.tasks.notes.open_section import OpenSection, ids_of, read_record
from difflore.tasks.notes.release import Release
from difflore.tasks.notes.render import Format, release_heading, render_release
from difflore.tasks.notes.versions import parse_version

_NEW_FILE = "# Changelog\n"
_OTHER_MARKUP = frozenset({".rst", ".adoc", ".asciidoc", ".rdoc", ".org", ".pod", ".html", ".xml", ".json", ".rd"})

Template = Callable[[Release], str]
Outline = list[tuple[Heading, int]]


def prepend(path: Path, releases: Sequence[Release], format: Format, template: Template | None = None) -> bool:
    """Write the releases into the file, atomically and in its own encoding. Return whether it changed."""
    if path.suffix.lower() in _OTHER_MARKUP:
        raise UsageError(f"--prepend writes Markdown, which {path.name} is not; print the notes with a --template")
    before, encoding = "", "utf-8"
    if path.exists():
        before, encoding = read_text(path), json.detect_encoding(path.read_bytes())
    log = Changelog(before if before.strip() else _NEW_FILE)
    # A release that the file has, with no record, is its maintainer's text for good.
    settled = [heading for heading, end in log.releases() if not read_record(log.lines[heading.end : end])]
    for release in reversed(releases):
        if template:
            _add_rendered(log, release, template(release))
        elif release.version is None or not any(heading.names(release.version) for heading in settled):
            _add(log, release, format)
    if str(log) in (before, _NEW_FILE):
        return False
    with replacing(path) as scratch:
        scratch.write_bytes(str(log).encode(encoding))
    return True


def _add_rendered(log: Changelog, release: Release, text: str) -> None:
    """A template's lines are opaque, so its release is written once and then left alone."""
    if release.version is None:
        if not release.entries:
            return
        raise UsageError("a template's section is never updated: name the unreleased changes with --tag or --bump")
    if not any(heading.names(release.version) for heading in Changelog(text).headings()):
        raise DiffloreError(f"to prepend, the template must print a Markdown heading that holds '{release.version}'")
    outline = log.releases()
    if not any(heading.names(release.version) for heading in log.headings()):
        log.insert_block(_place_for(release, log, outline), text.replace("\r\n", "\n").strip("\n").split("\n"))


def _add(log: Changelog, release: Release, format: Format) -> None:
    outline = log.releases()
    if own := _own_section(release, log, outline):
        _update(log, *own, release, format)
    elif release.entries or release.version:
        level = outline[0][0].level if outline else 2
        heading, _, rest = render_release(release, format, level).partition("\n")
        section = OpenSection([f"{line}\n" for line in rest.split("\n")[:-1]], "\n")
        section.note(release, format)
        if any(read_record(log.lines[each.end : end]) for each, end in outline):
            _withdraw(log, outline, release)
            outline = log.releases()
        lines = [heading, *(line.removesuffix("\n") for line in section.with_record())]
        log.insert_block(_place_for(release, log, outline), lines)


def _own_section(release: Release, log: Changelog, outline: Outline) -> tuple[Heading, int] | None:
    """The section of that name; else the open one, which becomes the release that holds all its changes."""
    for heading, end in outline:
        if heading.names(release.version):
            return heading, end
    for heading, end in outline:
        written = read_record(log.lines[heading.end : end]).keys()
        if written <= ids_of(release) if written else heading.unreleased and not release.tagged:
            return heading, end
    return None


def _update(log: Changelog, heading: Heading, end: int, release: Release, format: Format) -> None:
    title = log.lines[heading.start : heading.end]
    # New changes after a section was named do not take its name away.
    if release.version and not heading.names(release.version):
        title = [f"{'#' * heading.level} {release_heading(release, format)}{log.newline}"]
    section = OpenSection(log.lines[heading.end : end], log.newline)
    section.update(release, format, heading.level + 1)
    if section.lines and section.lines[0].strip() and section.lines[0] not in log.lines[heading.end : end]:
        section.insert(0, [""])
    if end < len(log.lines) and section.lines and section.lines[-1].strip() and section.lines[-1] != log.lines[end - 1]:
        section.insert(len(section.lines), [""])
    title[-1] = title[-1].rstrip("\r\n") + log.newline
    log.lines[heading.start : end] = [*title, *section.with_record()]


def _withdraw(log: Changelog, outline: Outline, release: Release) -> None:
    """Take a release's untouched lines out of the open sections, now that it gets its own."""
    for heading, end in reversed(outline):
        if read_record(log.lines[heading.end : end]):
            section = OpenSection(log.lines[heading.end : end], log.newline)
            section.rewrite(dict.fromkeys(ids_of(release)))
            log.lines[heading.end : end] = section.with_record()


def _place_for(release: Release, log: Changelog, outline: Outline) -> int:
    """Above the first lower version; failing that, after the last release and before the link definitions."""
    version = parse_version(release.version or "") if release.tagged else None
    for heading, _ in outline:
        lower = not (version and heading.version) or heading.version.order < version.order
        if release.version is None or (lower and not heading.unreleased):
            return heading.start
    return log.end_of_text(0, outline[-1][1] if outline else len(log.lines))
