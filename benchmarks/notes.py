"""Time `difflore notes` beside git-cliff, commitizen and git-changelog.

    pip install git-cliff commitizen git-changelog
    python benchmarks/notes.py CLONE [--range A..B] [--runs 2]

commitizen reads from A to the head. A first run has no cache; a second has the first's.
Peers that are not on the PATH are left out.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from contextlib import chdir

from timing import DIFFLORE, process, report, side_by_side

from difflore.sources.git import Repository
from difflore.tasks.notes.cache import cache_path


def jobs(revisions: str | None) -> dict[str, Callable[[], object]]:
    span = [revisions] if revisions else []
    peers = {
        "git-cliff": ("git-cliff", "--offline", *span),
        "commitizen": (
            "cz",
            "changelog",
            "--dry-run",
            *(["--start-rev", revisions.partition("..")[0]] if revisions else []),
        ),
        "git-changelog": ("git-changelog", "-c", "conventional", *(["--filter-commits", *span] if span else [])),
    }
    ours = process(*DIFFLORE, "notes", revisions or "HEAD")

    def first_run() -> None:
        cache_path(Repository()).unlink(missing_ok=True)
        ours()

    found = {name: process(*command) for name, command in peers.items() if shutil.which(command[0])}
    return found | {"difflore, first run": first_run, "difflore, again": ours}


def shared_clone(source: str, folder: str) -> str:
    Repository().run("clone", "--quiet", "--shared", "--no-checkout", "--", source, folder)
    Repository(folder).run("remote", "remove", "origin")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone")
    parser.add_argument("--range", help="also time this range")
    parser.add_argument("--runs", type=int, default=2)
    args = parser.parse_args()
    # commitizen needs a work tree, and the cache is best kept out of the clone.
    with tempfile.TemporaryDirectory() as folder, chdir(shared_clone(args.clone, folder)):
        if args.range:
            report(args.range, side_by_side(jobs(args.range), args.runs))
        count = int(Repository().run("rev-list", "--count", "HEAD"))
        report("all history", side_by_side(jobs(None), args.runs, warm_up=False), count, "commits")


if __name__ == "__main__":
    main()
