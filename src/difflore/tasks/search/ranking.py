"""Scores of entries to an order of changes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from difflore.models.linear import Floats
from difflore.tasks.search.references import REASONS

COSINE_WEIGHT = 1.2

_MIN_COSINE = 0.15  # with no term in common, less than this is chance
_FIRST_SORTED = 256


@dataclass(frozen=True, slots=True)
class Ranked:
    """A change, as its `owner` entry, and the `entry` within it that matched best."""

    owner: int
    entry: int
    score: float
    reason: str


def rank(
    lexical: Floats, cosines: Floats, referred: Mapping[int, str], owners: NDArray[np.int32], allowed: NDArray[np.bool_]
) -> Iterator[Ranked]:
    """Yield each change once, best first. A likeness scores from 0 to 1, and an explicit reference adds 1 or more."""
    scores = ((lexical + COSINE_WEIGHT * cosines) / (1 + COSINE_WEIGHT)).clip(0, 1)
    matches = (lexical > 0) | (cosines >= _MIN_COSINE)
    for entry, reason in referred.items():
        scores[entry] += len(REASONS) - REASONS.index(reason)
        matches[entry] = True
    seen = set()
    for entry in _best_first(scores, np.flatnonzero(matches & allowed)):
        if (owner := int(owners[entry])) not in seen:
            seen.add(owner)
            yield Ranked(owner, entry, float(scores[entry]), referred.get(entry, "similar"))


def _best_first(scores: Floats, entries: NDArray[np.intp]) -> Iterator[int]:
    """Sort the top apart from the rest, which few searches reach. Of equals, the later entry wins."""
    values = scores[entries]
    cut = np.partition(values, -_FIRST_SORTED)[-_FIRST_SORTED] if len(values) > _FIRST_SORTED else -np.inf
    for part in (entries[values >= cut], entries[values < cut]):
        yield from part[np.argsort(scores[part], kind="stable")[::-1]].tolist()
