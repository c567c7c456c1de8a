"""Speed and memory of `difflore mine` on a history and on one ten times as long, beside `git log -p`.

python benchmarks/mine.py CLONE

The clone must be whole: `git log -p` stops at a missing blob.
"""

import argparse
import tempfile

from timing import DIFFLORE, process, report, side_by_side

from difflore.sources.git import Repository


def time_history(clone: str, count: int, runs: int) -> None:
    peaks = []

    def mine() -> None:
        with tempfile.TemporaryDirectory() as output:
            peaks.append(process(*DIFFLORE, "mine", clone, "--limit", count, "-o", output)())

    log = process("git", "-C", clone, "log", "-p", "--diff-merges=first-parent", f"--max-count={count}")
    times = side_by_side({"git log -p": log, "difflore mine": mine}, runs, warm_up=False)
    report(f"{count:,} commits; difflore's largest process peaked at {max(peaks):.0f} MiB", times, count, "commits")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("--commits", type=int, default=10_000, help="the longer history")
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()
    longer = min(args.commits, int(Repository(args.clone).run("rev-list", "--count", "HEAD")))
    for count in (longer // 10, longer):
        time_history(args.clone, count, args.runs)
