"""The check as a whole: which changes to read, and which revision's docs to hold them against."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from difflore.change import Change
from difflore.errors import DiffloreError
from difflore.files import StrPath
from difflore.sources import history
from difflore.sources.git import Repository
from difflore.sources.ranges import find_range
from difflore.sources.snapshot import MAX_BLOB_BYTES
from difflore.sources.targets import Staged, is_url, pull_range, without_ignored
from difflore.tasks.docs.cut_diffs import uncut
from difflore.tasks.docs.finding import Finding
from difflore.tasks.docs.paths import Move, moves_of, stale_paths
from difflore.tasks.docs.project import Project, Reader
from difflore.tasks.docs.removals import Removal, removed_names
from difflore.tasks.docs.stale import stale_names
from difflore.tasks.docs.undocumented import Addition, added_names, undocumented_names


def docs(
    target: str | Staged = "HEAD",
    *,
    repo: StrPath = ".",
    undocumented: bool = True,
    warn: Callable[[str], None] | None = None,
) -> list[Finding]:
    """Return the docs that a revision, `A..B`, `A...B`, a pull request's URL or `STAGED` outdated or left out.

    Stale ones come first. Docs are read from the end of the range. `warn` is told of what could not be checked.
    """
    repository = Repository(repo)
    changes, head = _read(target, repository)
    project = Project(Reader(repository), head)
    return check_changes(without_ignored(changes, repository), project, undocumented=undocumented, warn=warn)


def check_changes(
    changes: Iterable[Change], project: Project, *, undocumented: bool = True, warn: Callable[[str], None] | None = None
) -> list[Finding]:
    """Hold changes, newest first, against the docs of `project`."""
    removals: list[Removal] = []
    moves: list[Move] = []
    additions: list[Addition] = []
    gaps: list[str] = []
    change = None
    for change in changes:
        if change.incomplete and not change.files:  # a gate must not pass because it saw nothing
            raise DiffloreError(f"cannot check {change.id[:8]}: {change.incomplete[0]}")
        gaps += change.incomplete
        whole = uncut(change, project.reader)
        removals += removed_names(whole)
        moves += moves_of(whole)
        additions += added_names(whole) if undocumented else ()
    if change is None:
        gaps.append("the range holds no changes; its older end goes first")
    found = {*stale_names(removals, project), *stale_paths(moves, project), *undocumented_names(additions, project)}
    gaps += (f"this clone lacks the contents of {path}" for path in sorted(project.missing))
    gaps += (f"{path} was not checked: it is not text, or over {MAX_BLOB_BYTES >> 20} MiB" for path in project.unread)
    if warn:
        for gap in dict.fromkeys(gaps):
            warn(gap)
    allowed = project.reader.settings.allow
    kept = (each for each in found if not any(fnmatchcase(each.symbol, pattern) for pattern in allowed))
    return sorted(kept, key=lambda each: (each.reason, each.path, each.line, each.symbol))


def _read(target: str | Staged, repo: Repository) -> tuple[Iterable[Change], str | None]:
    """Return the changes, and the commit that they end at; None is the index."""
    if isinstance(target, Staged):
        return [history.read_staged(repo)], None
    target = pull_range(target, repo) if is_url(target) else target
    if span := find_range(target, repo):
        return span.read(repo), span.head
    head = repo.resolve(target)
    [change] = history.read_commits(repo, [head])
    return history.read_range(repo, repo.resolve(f"{head}^"), head) if change.kind == "sync" else [change], head
