"""`mine`, each time into a new folder."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..cases import Case, Job
from ..inputs import Inputs
from ..processes import Call, cli, git


def cases(inputs: Inputs) -> Iterator[Case]:
    repo = inputs.clone()

    def jobs(size: int) -> list[Job]:
        folder = inputs.folder()
        command = cli(repo, "mine", repo, "--limit", size, "-o", folder)
        fresh = f"mkdtemp(dir={str(inputs.folder())!r})"
        call = f"difflore.mine({str(repo)!r}, limit={{}}, output={fresh}).raise_failures()"
        setup = f"import difflore; from tempfile import mkdtemp; {call.format(1)}"
        needs = ("loky", "pyarrow")
        return [
            git(repo, "log -p", "--diff-merges=first-parent", f"-{size}"),
            replace(command, before=partial(shutil.rmtree, folder), needs=needs),
            Call("library", call.format(size), setup, needs=needs),
        ]

    yield Case("mine", "commits", inputs.commits(400), jobs, rate=True)
