"""Releases through the user's own Jinja template, in a sandbox."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from difflore.errors import DiffloreError
from difflore.files import StrPath, display_name, read_text
from difflore.markdown import escape
from difflore.tasks.notes.release import Entry, Release
from difflore.tasks.notes.render import checks_of, comparison_url, entry_line, section_heading

MAX_TEMPLATE_BYTES = 2**20

_USERS_TEXT = ("title", "scope", "author", "breaking_note")


def load_template(path: StrPath) -> Callable[[Release], str]:
    """Return a function that renders one release. The template sees plain data and can load no file."""
    name = display_name(path)
    environment = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    if not (source := read_text(path, limit=MAX_TEMPLATE_BYTES)).strip():
        raise DiffloreError(f"{name} is empty")
    try:
        template = environment.from_string(source)
    except TemplateSyntaxError as error:
        raise DiffloreError(f"{name}, line {error.lineno}: {error.message}") from error
    except (RecursionError, SyntaxError) as error:  # Jinja compiles to Python, which nests 20 loops at most
        raise DiffloreError(f"{name} is nested too deeply") from error

    def render(release: Release) -> str:
        data = _release_data(release)
        try:
            return template.render(data, release=data)
        except Exception as error:  # a template is a program, and can fail as any program does
            raise DiffloreError(f"{name} failed: {str(error) or type(error).__name__}") from error

    return render


def _release_data(release: Release) -> dict[str, Any]:
    entries = {entry: _entry_data(entry, release) for entry in release.entries}
    sections = [
        {"name": name, "title": section_heading(name, "github"), "entries": [entries[each] for each in members]}
        for name, members in release.sections.items()
    ]
    return asdict(release) | {
        "entries": list(entries.values()),
        "omitted": [asdict(each) | {"title": escape(each.title)} for each in release.omitted],
        "sections": sections,
        "compare_url": comparison_url(release),
    }


def _entry_data(entry: Entry, release: Release) -> dict[str, Any]:
    """Users' text is escaped for Markdown; `raw` holds it as typed."""
    raw = asdict(entry)
    escaped = {name: escape(raw[name]) for name in _USERS_TEXT}
    line = entry_line(entry, release, "keepachangelog")
    return raw | escaped | {"raw": raw, "line": line, "checks": list(checks_of(entry))}
