"""Diffs keep only their first few thousand lines. This rebuilds the rest from the two sides of each file."""

from collections import Counter
from dataclasses import replace

from difflore.change import Change, FileDiff, Hunk
from difflore.diffs.patch import MAX_LINE_LENGTH
from difflore.tasks.docs.project import Project, Reader
from difflore.tasks.docs.removals import declares_names


def uncut(change: Change, reader: Reader) -> Change:
    cut = [file for file in change.files if declares_names(file.path) and _is_cut(file)]
    if not cut:
        return change
    base, head = sides(change, reader)
    old = dict(base.read(file.old_path or file.path for file in cut)) if base else {}
    new = dict(head.read(file.path for file in cut))
    whole = {file.path: _rebuilt(file, old.get(file.old_path or file.path, ""), new.get(file.path, "")) for file in cut}
    return replace(change, files=tuple(whole.get(file.path, file) for file in change.files))


def sides(change: Change, reader: Reader) -> tuple[Project | None, Project]:
    """The project before a change, if it existed, and after."""
    repo = reader.repo
    start, dots, end = change.id.partition("...")
    if change.id == "staged":
        base, head = repo.find("HEAD"), None
    elif dots:
        base, head = repo.ask("merge-base", start, end), end
    else:
        base, head = repo.find(f"{change.id}^"), change.id
    return Project(reader, base) if base else None, Project(reader, head)


def _is_cut(file: FileDiff) -> bool:
    kept = sum(f"\n{hunk.text}".count(mark) for hunk in file.hunks for mark in ("\n+", "\n-"))
    return kept < file.added + file.removed


def _rebuilt(file: FileDiff, old: str, new: str) -> FileDiff:
    """One hunk a side, since nothing says which lines replaced which."""
    before, after = Counter(old.split("\n")), Counter(new.split("\n"))
    changed = (("-", before - after), ("+", after - before))
    return replace(
        file,
        hunks=tuple(
            Hunk(1, 1, "", "\n".join(mark + line[:MAX_LINE_LENGTH] for line in lines)) for mark, lines in changed
        ),
    )
