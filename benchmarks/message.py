"""How long a draft takes: the command, the library and the hook, for a small change and one of 5 MB.

Usage: python benchmarks/message.py CLONE

The changes are staged in a scratch repository that borrows the history of CLONE.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import DIFFLORE, process, report, side_by_side

import difflore


def git(*args: object) -> None:
    subprocess.run(["git", *map(str, args)], check=True)


def stage(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    git("add", "--force", *files)


def functions(module: int, count: int) -> str:
    return "".join(
        f"def load_{module}_{n}(path):\n    return parse(read(path), limit={n}, strict=True)\n\n\n"
        for n in range(count)
    )


def time_drafts(title: str, hook: Path) -> None:
    file = Path(".git/COMMIT_EDITMSG")

    def hook_with_work() -> None:
        file.write_text("\n")
        process(hook, file)()
        assert file.read_text().strip(), "the hook drafted nothing"

    jobs = {
        'python -c "import numpy"': process(sys.executable, "-c", "import numpy"),
        "difflore message": process(*DIFFLORE, "message"),
        "difflore message -n 5": process(*DIFFLORE, "message", "-n", 5),
        "difflore.message(), models loaded": difflore.message,
        "hook, with work": hook_with_work,
        "hook, nothing to do": process(hook, file, "message"),
    }
    report(title, side_by_side(jobs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    clone = parser.parse_args().clone.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        # The user's own LLM and hooks folder stay out of it.
        os.environ.update(DIFFLORE_LLM_URL="", XDG_CONFIG_HOME=scratch, GIT_CONFIG_GLOBAL=os.devnull)
        git("clone", "--quiet", "--shared", "--no-checkout", clone, scratch)
        os.chdir(scratch)
        git("read-tree", "HEAD")
        hook = difflore.install_hook()
        stage({"loaders/small.py": functions(0, 2)})
        time_drafts("A small change", hook)
        stage({f"loaders/module_{n}.py": functions(n, 320) for n in range(200)})
        time_drafts("5 MB of source in 200 files", hook)


if __name__ == "__main__":
    main()
