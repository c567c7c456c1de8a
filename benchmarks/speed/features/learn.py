"""`learn` from a file. Any commits serve, so a commit's label is the folder of the first file that it changed."""

import json
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ..cases import Case, Job
from ..inputs import Inputs, output
from ..processes import cli, git, library


def examples(repo: Path, count: int) -> Iterator[str]:
    log = output(repo, "git", "log", "--first-parent", f"-{count}", "--name-only", "-z", "--format=%x01%H")
    for entry in log.split("\1")[1:]:
        commit, path, *_ = entry.split("\0")
        yield json.dumps({"id": commit, "labels": [PurePosixPath(path.strip()).parent.name or "top"]}) + "\n"


def cases(inputs: Inputs) -> Iterator[Case]:
    def jobs(size: int) -> list[Job]:
        repo = inputs.clone()
        file = inputs.file("examples.jsonl", "".join(examples(repo, size)))
        return [
            git(repo, "log -p", f"HEAD~{size}..HEAD"),
            cli(repo, "learn", file),
            library(repo, f"learn({str(file)!r})"),
        ]

    yield Case("learn", "commits", inputs.commits(200, quick=20), jobs)
