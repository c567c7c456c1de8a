"""The commits that many merges bring in, found with a few git processes in place of one each."""

from collections.abc import Iterator, Sequence

from difflore.sources.git import Commit, Repository

_PAIRS_A_CALL = 100  # which keeps a command line within Windows' limit
_FEWEST = 3


def merged_commits(repo: Repository, commits: Sequence[Commit]) -> dict[str, list[Commit]]:
    """For each merge among `commits`, what its first parent lacks, oldest first."""
    merges = [commit for commit in commits if len(commit.parents) > 1]
    found = dict(_straight_branches(repo, [merge for merge in merges if len(merge.parents) == 2]))
    for merge in merges:
        if merge.id not in found:
            first, *others = merge.parents
            found[merge.id] = list(repo.log("--reverse", "--topo-order", *others, f"^{first}"))
    return found


def _straight_branches(repo: Repository, merges: Sequence[Commit]) -> Iterator[tuple[str, list[Commit]]]:
    """Most branches are one short line from where they forked. Walk down all of them together, a commit a step."""
    if len(merges) < _FEWEST:
        return
    forks = dict(zip((merge.id for merge in merges), _merge_bases(repo, merges), strict=True))
    walked: dict[str, list[Commit]] = {merge.id: [] for merge in merges}
    tips = {merge.id: merge.parents[1] for merge in merges if forks[merge.id] not in (set(), {merge.parents[1]})}
    while len(tips) >= _FEWEST:
        step, tips = zip(tips, repo.commits(list(tips.values())), strict=True), {}
        for id_, commit in step:
            walked[id_].append(commit)
            if len(commit.parents) != 1:
                continue
            if commit.parents[0] in forks[id_]:
                yield id_, walked[id_][::-1]
            else:
                tips[id_] = commit.parents[0]


def _merge_bases(repo: Repository, merges: Sequence[Commit]) -> list[set[str]]:
    """For `A...B`, rev-parse prints the two sides, and then each of their merge bases after a `^`."""
    bases: list[set[str]] = []
    for start in range(0, len(merges), _PAIRS_A_CALL):
        pairs = ("...".join(merge.parents) for merge in merges[start : start + _PAIRS_A_CALL])
        lines = iter(repo.run("rev-parse", *pairs).split())
        for line in lines:
            if line.startswith("^"):
                bases[-1].add(line[1:])
            else:
                next(lines)
                bases.append(set())
    return bases
