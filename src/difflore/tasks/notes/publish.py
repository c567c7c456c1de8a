"""Releases to text, or into a changelog."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from difflore.errors import UsageError
from difflore.files import StrPath
from difflore.tasks.notes.release import Release
from difflore.tasks.notes.render import Format, render_release


def render_notes(
    releases: Sequence[Release], *, format: Format = "keepachangelog", template: StrPath | None = None
) -> str:
    """Return the releases as Markdown, or each through the Jinja `template`."""
    render = _template(format, template) or (lambda release: render_release(release, format))
    return "\n".join(text.rstrip("\n") + "\n" for text in map(render, releases))


def prepend_notes(
    path: StrPath, releases: Sequence[Release], *, format: Format = "keepachangelog", template: StrPath | None = None
) -> bool:
    """Add to a changelog what it lacks of the releases. Return whether the file changed."""
    from difflore.tasks.notes.prepend import prepend

    if str(path) == "-":
        raise UsageError("--prepend needs a file, not stdin")
    return prepend(Path(path), releases, format, _template(format, template))


def _template(format: Format, path: StrPath | None) -> Callable[[Release], str] | None:
    if format not in get_args(Format):
        raise UsageError(f"the format must be one of {', '.join(get_args(Format))}")
    if path is None:
        return None
    from difflore.tasks.notes.template import load_template

    return load_template(path)
