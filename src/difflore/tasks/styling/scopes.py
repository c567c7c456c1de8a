"""The scope of a change, voted on by earlier commits that touched the same places."""

from collections import Counter
from collections.abc import Iterable, Sequence

from difflore.change import FileDiff
from difflore.diffs.edits import by_weight, weight
from difflore.diffs.symbols import split_words

_FILES_WEIGHED = 12
_MAX_PATHS = 40
_NAMED_BONUS = 2
_MIN_VOTES = 0.3
_MIN_SHARE = 0.5


def choose_scope(files: Iterable[FileDiff], earlier: Iterable[tuple[str, Sequence[str]]]) -> str:
    """Return the scope that wins clearly, or none. `earlier` holds each commit's scope, maybe empty, and paths."""
    ranked = by_weight(files)[:_FILES_WEIGHED]
    total = sum(weight(file) ** 2 for file in ranked)
    shares = {tuple(file.path.split("/")): weight(file) ** 2 / total for file in ranked}
    words = [(set(split_words("/".join(path))), share) for path, share in shares.items()]
    votes: dict[str, float] = {}
    uses: Counter[str] = Counter()
    for scope, paths in earlier:
        if 0 < len(paths) <= _MAX_PATHS:
            theirs = [tuple(path.split("/")) for path in paths]
            likeness = sum(share * max(_nearness(path, other) for other in theirs) for path, share in shares.items())
            votes[scope] = votes.get(scope, 0) + likeness**2 / len(paths) ** 0.5
            uses[scope] += 1
    for scope in filter(None, votes):
        wanted = set(split_words(scope))
        named = sum(share for present, share in words if wanted <= present)
        # A scope used once, that the paths do not name, told what that one commit was about.
        votes[scope] *= 1 + _NAMED_BONUS * named if named or uses[scope] > 1 else 0.2
    best = max(votes, key=votes.__getitem__, default="")
    clear = best and votes[best] >= max(_MIN_VOTES, _MIN_SHARE * sum(votes.values()))
    return best if clear and (uses[best] > 1 or any(set(split_words(best)) <= each for each, _ in words)) else ""


def _nearness(path: tuple[str, ...], other: tuple[str, ...]) -> float:
    """1 for the same file, a half for the same folder, and less the sooner the folders part."""
    if path == other:
        return 1
    shared, most = 0, min(len(path), len(other)) - 1
    while shared < most and path[shared] == other[shared]:
        shared += 1
    return 0.5 * (shared / max(len(path) - 1, len(other) - 1, 1)) ** 2
