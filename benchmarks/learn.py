"""How often learned labels give a commit's hidden scope.

Usage: python benchmarks/learn.py CLONE... [--examples N]

Of the commits that have one of the eight commonest scopes, the newest fifth is the test and the N before it are the
examples. An answer is right only if it is that scope alone.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean

import difflore
from difflore.change import Change
from difflore.conventions import is_bot
from difflore.sources.git import Repository
from difflore.sources.history import read_commits

SCOPE = re.compile(r"(\w+)\(([^()\n]+)\)(?=!?:)")


@contextmanager
def scratch_clone(clone: str, examples: list[tuple[str, str]]) -> Iterator[tuple[Path, Path]]:
    """Yield a clone that learning may write to, and a file of the examples: commit ids and their labels."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", clone, folder], check=True)
        file = Path(folder, "examples.jsonl")
        file.write_text("".join(json.dumps({"id": id_, "labels": [name]}) + "\n" for id_, name in examples))
        yield Path(folder), file


def hidden(change: Change) -> Change:
    return replace(change, title=SCOPE.sub(r"\1", change.title), body=SCOPE.sub(r"\1", change.body))


def path_rule(examples: list[tuple[Change, str]], commonest: str) -> Callable[[Change], str]:
    """Each file votes with the scopes that it had before, or else those of its nearest folder that had any."""

    def places(path: str) -> list[str]:
        parts = path.split("/")
        return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]

    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for change, scope in examples:
        for place in dict.fromkeys(place for file in change.files for place in places(file.path)):
            seen[place][scope] += 1

    def answer(change: Change) -> str:
        votes: defaultdict[str, float] = defaultdict(float)
        for file in change.files:
            counts = next((seen[place] for place in places(file.path) if place in seen), Counter())
            for scope, count in counts.items():
                votes[scope] += count / counts.total()
        return max(votes, key=votes.__getitem__, default=commonest)

    return answer


def score(clone: str, size: int) -> list[float]:
    repo = Repository(clone)
    commits = (each for each in repo.log("--no-merges", "--reverse", "HEAD") if not is_bot(each.author))
    scoped = [(each.id, match[2].strip().lower()) for each in commits if (match := SCOPE.match(each.message))]
    top = dict(Counter(scope for _, scope in scoped).most_common(8))
    scoped = [each for each in scoped if each[1] in top]
    split = len(scoped) - len(scoped) // 5
    examples, tests = scoped[max(split - size, 0) : split], scoped[split:]
    old, new = (list(read_commits(repo, [id_ for id_, _ in part])) for part in (examples, tests))
    with scratch_clone(clone, examples) as (folder, file):
        difflore.learn(file, repo=folder)
        learned = [each.labels for each in difflore.label(*map(hidden, new), repo=folder)]
    commonest = Counter(scope for _, scope in examples).most_common(1)[0][0]
    rule = path_rule([(change, scope) for change, (_, scope) in zip(old, examples, strict=True)], commonest)
    answers = learned, [[rule(change)] for change in new], [[commonest]] * len(new)
    shares = [mean(given == [scope] for given, (_, scope) in zip(each, tests, strict=True)) for each in answers]
    return [len(examples), len(tests), *shares, mean(not labels for labels in learned)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--examples", type=int, default=200)
    args = parser.parse_args()
    print(f"{'':<24}examples  tested  learned  paths  commonest  no answer")
    rows = []
    for clone in args.clones:
        rows.append(score(clone, args.examples))
        print("{:<24}{:8}{:8}{:9.1%}{:7.1%}{:11.1%}{:11.1%}".format(Path(clone).name, *rows[-1]), flush=True)
    print("{:<40}{:9.1%}{:7.1%}{:11.1%}{:11.1%}".format("mean", *list(map(mean, zip(*rows, strict=True)))[2:]))


if __name__ == "__main__":
    main()
