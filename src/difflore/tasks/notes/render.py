"""Releases as Markdown: Keep a Changelog, or the style of a GitHub release."""

import re
from collections.abc import Iterator
from typing import Literal

from difflore.markdown import escape, one_line
from difflore.tasks.notes.links import Links
from difflore.tasks.notes.release import Entry, Release
from difflore.tasks.notes.sections import SECTION_OF

Format = Literal["keepachangelog", "github"]

EMPTY = "No notable changes."
FULL_CHANGELOG = "**Full Changelog**: "

_NAMES_SHOWN = 4
_HEADINGS = {
    "breaking": ("Breaking changes", "Breaking changes"),
    "security": ("Security", "Security"),
    "features": ("Added", "Features"),
    "fixes": ("Fixed", "Bug fixes"),
    "performance": ("Performance", "Performance"),
    "deprecated": ("Deprecated", "Deprecations"),
    "removed": ("Removed", "Removals"),
    "documentation": ("Documentation", "Documentation"),
    "other": ("Changed", "Other changes"),
}


def render_release(release: Release, format: Format = "keepachangelog", level: int = 2) -> str:
    """`level` is that of the release's heading."""
    blocks = [f"{'#' * level} {release_heading(release, format)}"]
    for section, entries in release.sections.items():
        blocks.append(f"{'#' * (level + 1)} {section_heading(section, format)}")
        blocks.append("\n".join(f"- {entry_line(entry, release, format)}" for entry in entries))
    if not release.entries:
        blocks.append(EMPTY)
    if last := footer(release, format):
        blocks.append(last)
    return "\n\n".join(blocks) + "\n"


def footer(release: Release, format: Format) -> str | None:
    url = comparison_url(release)
    return FULL_CHANGELOG + url if url and format == "github" else None


def comparison_url(release: Release) -> str | None:
    return Links(release.url).comparison_url(release.previous, release.version or "HEAD")


def release_heading(release: Release, format: Format) -> str:
    name = _as_heading(release.version or "Unreleased")
    if format == "github":
        return f"{name} ({release.date})" if release.date else name
    url = comparison_url(release)
    return f"[{name}]{f'({url})' if url else ''}{f' - {release.date}' if release.date else ''}"


def _as_heading(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9./+-]*", name) else escape(name)


def section_heading(section: str, format: Format) -> str:
    """A title from `release.yml` is the maintainer's own Markdown."""
    return _HEADINGS[section][format == "github"] if section in _HEADINGS else one_line(section)


def entry_line(entry: Entry, release: Release, format: Format) -> str:
    """The entry without its bullet. What to check is a comment, which readers of the page do not see."""
    links = Links(release.url)
    line = f"**{escape(entry.scope)}:** {escape(entry.title)}" if entry.scope.strip() else escape(entry.title)
    if format == "github" and entry.author:
        line += f" by {escape(entry.author.partition(' <')[0])}"
    if len(entry.includes) > 1:
        references = [f"{len(entry.includes)} updates"]
    else:
        references = [links.commit(entry.id) if entry.number is None else links.pull(entry.number)]
    if issues := [each for each in entry.issues if not re.search(rf"#{each}\b", entry.title)]:
        references.append(f"closes {', '.join(map(links.issue, issues))}")
    line += f" ({', '.join(references)})"
    if entry.breaking_note:
        line += f": {escape(entry.breaking_note)}"
    checks = "; ".join(checks_of(entry))
    return f"{line} <!-- check: {checks} -->" if checks else line


def checks_of(entry: Entry) -> Iterator[str]:
    """What a maintainer should look at before publishing."""
    if entry.maybe and not entry.breaking:
        yield f"unsure ({entry.confidence:.0%}), maybe {SECTION_OF[entry.maybe]}"
    if entry.drafted:
        yield "title written from the diff"
    if entry.removed and not entry.breaking:
        names = ", ".join(re.sub(r"[^\w.?!]", "", name) for name in entry.removed[:_NAMES_SHOWN])
        more = len(entry.removed) - _NAMES_SHOWN
        yield f"removes public {names}{f' and {more} more' if more > 0 else ''}"
