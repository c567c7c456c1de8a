"""How often a draft has the style that the commit's author used.

Usage: python benchmarks/style.py CLONE... [--commits N]
"""

import argparse
from collections import Counter
from itertools import islice

import difflore
from difflore.conventions import is_bot, parse_prefix
from difflore.sources.git import Repository


def traits(subject: str) -> tuple[str, bool, str]:
    """The scheme of the prefix, whether a capital follows it, and the scope."""
    prefix = parse_prefix(subject)
    return (prefix.scheme, prefix.rest[:1].isupper(), prefix.scope) if prefix else ("", subject[:1].isupper(), "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--commits", type=int, default=15, help="the newest N of each clone, without bots and merges")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    for clone in args.clones:
        history = list(Repository(clone).log("--no-merges", "--max-count=1000", "HEAD"))
        commits = list(islice((commit for commit in history if not is_bot(commit.author)), args.commits))
        drafts = difflore.message(*(commit.id for commit in commits), repo=clone, llm=False)
        for commit, draft in zip(commits, drafts, strict=True):
            theirs, ours = traits(commit.message), traits(draft.subject)
            counts["commits"] += 1
            counts["same prefix scheme"] += theirs[0] == ours[0]
            counts["same capital"] += theirs[1] == ours[1]
            counts["the author gave a scope"] += bool(theirs[2])
            counts["the draft gave a scope"] += bool(ours[2])
            counts["both gave the same scope"] += bool(ours[2]) and theirs[2] == ours[2]
    for name, count in counts.items():
        print(f"{name:<26}{count:5}")


if __name__ == "__main__":
    main()
