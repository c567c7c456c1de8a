"""Fitting a labeller: ridge regression over examples in time order, solved exactly in the space of the examples."""

from collections.abc import Iterator, Sequence

import numpy as np

from difflore.models.labeller import Labeller, Marks, Scores, name_scores
from difflore.models.labeller_input import Input
from difflore.models.linear import find

WEIGHTS_KEPT = 600
DECIMALS = 3

PENALTY = 0.5
HALVINGS = 2  # the oldest example counts a quarter as much as the newest
MIN_EXAMPLES_A_FEATURE = 2
_RIVALS_OVERLAP = 0.1
_BLOCK = 2048


def fit(inputs: Sequence[Input], truth: Marks, names: list[str]) -> tuple[Labeller, Scores]:
    """Return the labeller, and the scores that each example gets from a fit on only the examples before it."""
    count = len(inputs)
    table = _Table(inputs)
    gram = np.diag(PENALTY * 2 ** np.linspace(HALVINGS, 0, count))
    for block in table.blocks():
        gram += block @ block.T
    # Row i of a Cholesky factor depends on the first i examples alone, so solving with it yields how far each
    # example is from what its predecessors predict.
    lower = np.linalg.cholesky(gram)
    surprise = np.linalg.solve(lower, truth - name_scores(inputs, names))
    forecasts = truth - surprise * lower.diagonal()[:, None]
    duals = np.linalg.solve(lower.T, surprise)
    weights = np.concatenate([np.zeros((0, len(names))), *(block.T @ duals for block in table.blocks())])
    for column in weights.T:
        column[np.argsort(-(abs(column) * table.reach).round(9), kind="stable")[WEIGHTS_KEPT:]] = 0
    weights = (weights * table.rarity[:, None]).round(DECIMALS)
    used = weights.any(axis=1)
    rivals = _rivals(truth)
    floors = [_floor(own | truth[:, against].any(axis=1)) for own, against in zip(truth.T, rivals, strict=True)]
    return Labeller(names, table.hashes[used], weights[used], rivals, floors), forecasts


class _Table:
    """The examples' features as a sparse matrix, each column scaled by its rarity."""

    def __init__(self, inputs: Sequence[Input]) -> None:
        hashes, values = (np.concatenate(part) for part in zip(*(each.features for each in inputs), strict=True))
        rows = np.repeat(np.arange(len(inputs)), [len(each.features[0]) for each in inputs])
        vocabulary, counts = np.unique(hashes, return_counts=True)
        common = counts >= MIN_EXAMPLES_A_FEATURE
        self.hashes = vocabulary[common]
        self.rarity = 2 * (1 + np.log(len(inputs) / counts[common])) / (1 + np.log(len(inputs)))
        self._columns, known = find(self.hashes, hashes) if common.any() else (rows[:0], np.zeros(len(rows), bool))
        self._height, self._rows, self._values = len(inputs), rows[known], values[known] * self.rarity[self._columns]
        self.reach = np.sqrt(np.bincount(self._columns, self._values**2))

    def blocks(self) -> Iterator[Scores]:
        """Yield the dense matrix a few columns at a time."""
        for start in range(0, len(self.hashes), _BLOCK):
            block = np.zeros((self._height, min(_BLOCK, len(self.hashes) - start)))
            inside = self._columns // _BLOCK == start // _BLOCK
            block[self._rows[inside], self._columns[inside] - start] = self._values[inside]
            yield block


def _floor(covered: Marks) -> float:
    """Where every example has a label or one of its rivals, the best of them wins on little; elsewhere on a half."""
    return round(min(0.2 + 0.6 * (1 - float(covered.mean())), 0.5), 2)


def _rivals(truth: Marks) -> Marks:
    together = truth.T.astype(float) @ truth
    rarer = np.minimum.outer(together.diagonal(), together.diagonal())
    rivals: Marks = (together <= _RIVALS_OVERLAP * rarer) & ~np.eye(len(together), dtype=bool)
    return rivals
