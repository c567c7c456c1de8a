"""The lines that changes themselves added to a changelog."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from difflore.sources.git import Repository
from difflore.sources.git_diffs import commit_diffs


def own_bullets(changelog: Path, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield a change's id with the first line of each list item that it added. Outside its clone, there are none."""
    real = changelog.resolve()
    repo = Repository(real.parent)
    folder = repo.ask("rev-parse", "--show-prefix")
    held = [] if folder is None else list(repo.present(ids) & set(ids))
    for id_, diff in zip(held, commit_diffs(repo, held) if held else (), strict=True):
        hunks = (hunk for file in diff.files if file.path == f"{folder}{real.name}" for hunk in file.hunks)
        added = (line[1:].strip() for hunk in hunks for line in hunk.lines if line.startswith("+"))
        yield from ((id_, line) for line in added if line.startswith(("- ", "* ", "+ ")))
