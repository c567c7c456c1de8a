"""The hook when it has nothing to do. One that is quicker than an empty Python cannot have started Python."""

from collections.abc import Iterator

from ..cases import Case, Target
from ..inputs import Inputs, output
from ..processes import DIFFLORE, PYTHON, Command


def cases(inputs: Inputs) -> Iterator[Case]:
    repo = inputs.clone()
    output(repo, DIFFLORE, "hook", "install")
    hook, file = repo / ".git" / "hooks" / "prepare-commit-msg", inputs.file("COMMIT_EDITMSG", "\n")
    (empty := inputs.file("empty.sh", "#!/bin/sh\n")).chmod(0o755)
    python = Command("an empty Python", (*PYTHON, "-c", "pass"), peer=True)
    jobs = [Command("an empty shell script", [empty], peer=True), python]
    for when, source in (("`commit -m`", ["message"]), ("nothing staged", [])):
        target = Target(f"The hook starts no Python: {when}", python.name, 1)
        jobs.append(Command(f"hook, {when}", [hook, file, *source], repo, target=target))
    yield Case("idle hook", "commit", [1], lambda _: jobs)
