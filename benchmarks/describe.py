"""Time `difflore describe`: one pull request from a cold start, and many in one process.

python benchmarks/describe.py CLONE
"""

import argparse
import sys
from itertools import islice

from timing import DIFFLORE, process, report, side_by_side

import difflore
from difflore.sources.git import Repository

PULLS = 30


def branches(clone: str) -> list[str]:
    """The newest merges that brought in several commits, each as the range of its branch."""
    repo = Repository(clone)
    merges = repo.log("--merges", "--max-count=500", repo.resolve("HEAD"))
    ends = [merge.parents[:2] for merge in merges]
    several = (f"{base}...{tip}" for base, tip in ends if int(repo.run("rev-list", "--count", tip, f"^{base}")) > 1)
    return list(islice(several, PULLS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", help="a repository that merges its pull requests")
    clone = parser.parse_args().clone
    if not (ranges := branches(clone)):
        parser.error("this repository has no merged branch of several commits")
    cold = {
        "python -c 'import numpy'": process(sys.executable, "-c", "import numpy"),
        "difflore describe": process(*DIFFLORE, "-C", clone, "describe", ranges[0]),
    }
    report("One branch, whole process", side_by_side(cold))
    warm = {"difflore.describe": lambda: difflore.describe(*ranges, repo=clone)}
    report(f"{len(ranges)} branches in one process", side_by_side(warm, runs=1), len(ranges), "branches")


if __name__ == "__main__":
    main()
