"""Changes from records with any of `id`, `title`, `body`, `commits` and `diff`."""

from collections.abc import Iterator

from difflore.change import Change, split_message
from difflore.diffs.patch import Diff, parse_diff
from difflore.files import StrPath
from difflore.sources.patch_files import plain_patch
from difflore.sources.tables import Row, read_rows, valid_text

_CONTENT = ("title", "body", "message", "commits", "diff")


def read_records(path: StrPath) -> Iterator[Change]:
    return map(change_of, read_rows(path))


def change_of(row: Row) -> Change:
    """A record without an id is named by its line. `message` stands for a title and body together."""
    if not any(name in row.fields for name in _CONTENT):
        raise row.error(f"the record has none of {', '.join(_CONTENT)}")
    commits = row.fields.get("commits") or []
    if not isinstance(commits, list) or not all(isinstance(message, str) for message in commits):
        raise row.error("'commits' must be a list of messages")
    id_ = row.fields.get("id")
    if not isinstance(id_, str | int | None):
        raise row.error("'id' must be text or a whole number")
    title, rest = split_message(row.text("title") or row.text("message"))
    body = "\n\n".join(filter(None, (rest, row.text("body").replace("\r\n", "\n").strip())))
    diff = Diff()
    if (patch := row.text("diff")).strip():
        patch = plain_patch(patch)
        # Forges give a file's hunks without its header.
        diff = parse_diff(f"--- file\n+++ file\n{patch}" if patch.startswith("@@ ") else patch)
        if not diff.files:
            raise row.error("'diff' is not a unified diff")
    return Change(
        id=str(row.line) if id_ is None else valid_text(str(id_)),
        title=title,
        body=body,
        commits=tuple(map(valid_text, commits)),
        files=diff.files,
        kind="pull" if commits else "patch",
        incomplete=diff.problems,
    )
