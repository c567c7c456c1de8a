"""`message` for a staged change, also through the hook."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..cases import Case, Job, JobError, Target
from ..inputs import CHANGE, LARGE_FILE, SMALL_FILE, Inputs, output
from ..processes import DIFFLORE, NUMPY, Command, cli, library
from ..servers import post


def working_hook(repo: Path) -> Command:
    output(repo, DIFFLORE, "hook", "install")
    file = repo / ".git" / "COMMIT_EDITMSG"

    def check() -> None:
        if not file.read_bytes().strip():  # the hook succeeds whatever happens
            raise JobError("the hook drafted nothing")

    command = (repo / ".git" / "hooks" / "prepare-commit-msg", file)
    return Command("hook", command, repo, before=partial(file.write_text, "\n"), after=check)


def cases(inputs: Inputs) -> Iterator[Case]:
    def jobs(functions: int, target: Target | None, size: int) -> list[Job]:
        repo = inputs.staged(size, functions)
        return [
            NUMPY,
            cli(repo, "message", target=target),
            working_hook(repo),
            library(repo, "message()"),
            post(repo, "message", CHANGE),
        ]

    usual = partial(jobs, SMALL_FILE, Target("`message`", NUMPY.name, 7))
    yield Case("message", "files of 2 KB", inputs.tenfold(2), usual)
    yield Case("message, large", "files of 25 KB", inputs.tenfold(20, quick=1), partial(jobs, LARGE_FILE, None))
