"""How faithful explanations are, on the newest commits of some clones.

python benchmarks/explain.py CLONE... [--commits N] [--writer DIR]
"""

import argparse
import random
from functools import reduce
from statistics import fmean

import difflore
from difflore.change import Change
from difflore.diffs.symbols import split_words, stem
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.tasks.explain import explain_draft, explain_label
from difflore.tasks.explain.occlusion import without

REMOVED = 3
SHORTEST_WORD = 4


def deletion(changes: list[Change]) -> None:
    """Take out several pieces at once, which the explanation never tried, against others that it lists."""
    rng = random.Random(0)
    results: dict[str, list[tuple[float, bool]]] = {"strongest": [], "random": []}
    for change in changes:
        explanation = explain_label(change)
        if len(explanation.evidence) <= REMOVED:
            continue
        strongest = [each for each in explanation.evidence if each.weight > 0][:REMOVED]
        for name, picked in (("strongest", strongest), ("random", rng.sample(explanation.evidence, REMOVED))):
            picked = sorted(picked, key=lambda each: -each.line.index if each.line else 0)  # later lines first
            (label,) = difflore.label(reduce(without, picked, change), ignore_prefix=True)
            drop = explanation.confidence - label.probabilities[explanation.category]
            results[name].append((drop, label.category != explanation.category))
    print("labels:")
    for name, rows in results.items():
        drop, flipped = map(fmean, zip(*rows, strict=True))
        print(
            f"  without {REMOVED} {name}: probability falls {drop:.2f}, category changes {flipped:.0%} of {len(rows)}"
        )


def pointing(changes: list[Change], writer: str | None) -> None:
    """Where a draft's word is also in the account, see whether the hottest cell of its row is that word."""
    hits, chances = [], []
    for heat in (explain_draft(change, model=writer) for change in changes):
        source = [set(map(stem, split_words(word.text))) for word in heat.source]
        for word, row in zip(heat.words, heat.weights, strict=True):
            same = [set(map(stem, split_words(word))) <= each for each in source]
            if len(word) >= SHORTEST_WORD and any(same):
                hits.append(same[row.index(max(row))])
                chances.append(fmean(same))
    print(
        f"drafts: the hottest word is the copied one for {fmean(hits):.0%} of {len(hits)}; chance {fmean(chances):.0%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--writer")
    args = parser.parse_args()
    changes = []
    for repo in map(Repository, args.clones):
        changes += read_commits(repo, repo.run("rev-list", "--no-merges", f"-{args.commits}", "HEAD").split())
    deletion(changes)
    pointing(changes, args.writer)


if __name__ == "__main__":
    main()
