"""`notes` beside three tools that read only messages."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..cases import Case, Job
from ..inputs import Inputs, output
from ..processes import DIFFLORE, LOAD_CLASSIFIER, Command, cli, git, library


def peers(repo: Path, base: str | None) -> list[Job]:
    commands = [
        ("git-cliff", ["git-cliff", "--offline"], [f"{base}..HEAD"]),
        ("commitizen", ["cz", "changelog", "--dry-run"], ["--start-rev", f"{base}"]),
        ("git-changelog", ["git-changelog", "-c", "conventional"], ["--filter-commits", f"{base}..HEAD"]),
    ]
    return [
        Command(name, [*words, *(span if base else [])], repo, peer=True, needs=(words[0],))
        for name, words, span in commands
    ]


def jobs(repo: Path, base: str | None) -> list[Job]:
    span = f"{base}..HEAD" if base else "HEAD"
    output(repo, DIFFLORE, "notes", span)  # fills the cache
    notes = f"render_notes(difflore.notes({span!r}, cache=False))"
    return [
        *peers(repo, base),
        git(repo, "log", span),
        cli(repo, "notes", span, shown="--no-cache"),
        replace(cli(repo, "notes", span), name="CLI, cached"),
        library(repo, notes, warm=LOAD_CLASSIFIER, name="library, no cache"),
    ]


def cases(inputs: Inputs) -> Iterator[Case]:
    def newest(size: int) -> list[Job]:
        return jobs(inputs.clone(), output(inputs.source, "git", "rev-parse", f"HEAD~{size}").strip())

    whole = max(inputs.stages)
    yield Case("notes", "commits", inputs.commits(50), newest)  # past 1,000 changes, most diffs are not read
    yield Case("notes, all history", "commits", [whole], lambda _: jobs(inputs.stages[whole], None))
