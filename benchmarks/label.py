"""Speed of `difflore label`, beside two DistilBERT passes a change and beside importing NumPy.

python benchmarks/label.py CLONE
"""

import argparse
import sys
from collections.abc import Callable

from timing import DIFFLORE, process, report, side_by_side

import difflore
from difflore.sources.git import Repository

PEER_CHANGES = 3


def two_distilbert_passes() -> Callable[[], None]:
    """One 512-token pass for a change's text and one for its diff. Random weights cost what trained ones do."""
    import torch
    from transformers import DistilBertConfig, DistilBertForSequenceClassification

    config = DistilBertConfig(num_labels=4)
    models = [DistilBertForSequenceClassification(config).eval() for _ in range(2)]
    ids = torch.randint(config.vocab_size, (1, 512))

    @torch.inference_mode()
    def run() -> None:
        for model in models * PEER_CHANGES:
            model(ids)

    return run


def time_range(clone: str, depth: int) -> None:
    target = f"HEAD~{depth}..HEAD"
    count = len(difflore.label(target, repo=clone, ignore_prefix=True))
    jobs = {
        "difflore.label": lambda: difflore.label(target, repo=clone, ignore_prefix=True),
        "difflore label, whole process": process(*DIFFLORE, "-C", clone, "label", target, "--ignore-prefix", "--json"),
        "two DistilBERT passes": two_distilbert_passes(),
    }
    times = side_by_side(jobs, runs=3, warm_up=False)
    times["two DistilBERT passes"] *= count / PEER_CHANGES
    report(f"{count:,} changes, git included (DistilBERT scaled from {PEER_CHANGES})", times, count)


def time_start(clone: str) -> None:
    jobs = {
        "python -c 'import numpy'": process(sys.executable, "-c", "import numpy"),
        "difflore --help": process(*DIFFLORE, "--help"),
        "difflore label HEAD": process(*DIFFLORE, "-C", clone, "label", "HEAD"),
        "difflore label HEAD --ignore-prefix": process(*DIFFLORE, "-C", clone, "label", "HEAD", "--ignore-prefix"),
    }
    report("Whole processes", side_by_side(jobs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("--depth", type=int, default=1000, help="first-parent commits in the range")
    args = parser.parse_args()
    length = int(Repository(args.clone).run("rev-list", "--first-parent", "--count", "HEAD"))
    time_start(args.clone)
    time_range(args.clone, min(args.depth, length - 1))
