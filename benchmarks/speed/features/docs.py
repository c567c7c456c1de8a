"""`docs` for one commit and for a range."""

from collections.abc import Iterator
from dataclasses import replace

from ..cases import Case, Job
from ..inputs import Inputs
from ..processes import cli, git, library


def cases(inputs: Inputs) -> Iterator[Case]:
    repo = inputs.clone()

    def jobs(size: int) -> list[Job]:
        span = f"HEAD~{size}..HEAD"
        commands = (cli(repo, "docs", span), cli(repo, "docs", span, shown="--stale-only"))
        return [
            git(repo, "log -p", span),
            *(replace(command, codes=(0, 1)) for command in commands),  # 1: it found something
            library(repo, f"docs({span!r})"),
        ]

    yield Case("docs, HEAD", "commit", [1], jobs)
    yield Case("docs", "commits", inputs.commits(20), jobs)
