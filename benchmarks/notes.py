"""Time `difflore notes` beside git-cliff, commitizen and git-changelog.

    pip install git-cliff commitizen git-changelog
    python benchmarks/notes.py CLONE [--range A..B] [--runs 2]

A first run has no cache; a second has the first's. Peers that are not on the PATH are left out.
"""

import argparse
import shutil
from collections.abc import Callable
from contextlib import chdir

from timing import DIFFLORE, process, report, side_by_side

from difflore.sources.git import Repository
from difflore.tasks.notes.cache import cache_path


def jobs(revisions: str | None) -> dict[str, Callable[[], object]]:
    span = [revisions] if revisions else []
    peers = {
        "git-cliff": ("git-cliff", "--offline", *span),
        "commitizen": ("cz", "changelog", "--dry-run", *span),
        "git-changelog": ("git-changelog", "-c", "conventional", *(["--filter-commits", *span] if span else [])),
    }
    ours = process(*DIFFLORE, "notes", revisions or "HEAD")

    def first_run() -> None:
        cache_path(Repository()).unlink(missing_ok=True)
        ours()

    found = {name: process(*command) for name, command in peers.items() if shutil.which(command[0])}
    return found | {"difflore, first run": first_run, "difflore, again": ours}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone")
    parser.add_argument("--range", help="also time this range")
    parser.add_argument("--runs", type=int, default=2)
    args = parser.parse_args()
    with chdir(args.clone):
        if args.range:
            report(args.range, side_by_side(jobs(args.range), args.runs))
        count = int(Repository().run("rev-list", "--count", "HEAD"))
        report("all history", side_by_side(jobs(None), args.runs, warm_up=False), count, "commits")


if __name__ == "__main__":
    main()
