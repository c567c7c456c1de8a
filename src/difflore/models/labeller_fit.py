"""Fitting a labeller: ridge regression over examples in time order, solved exactly in the space of the examples."""

from collections.abc import Sequence

import numpy as np

from difflore.models.labeller import Labeller, Marks, Scores, name_scores
from difflore.models.labeller_input import Input

WEIGHTS_KEPT = 600
DECIMALS = 3

PENALTY = 0.5
HALVINGS = 2  # the oldest example counts a quarter as much as the newest
MIN_EXAMPLES_A_FEATURE = 2
_RIVALS_OVERLAP = 0.1
_FREQUENT = 1 / 16  # from this share of the examples, a feature is cheaper as a dense column
_BLOCK = 2048
_STEP = 64


def fit(inputs: Sequence[Input], truth: Marks, names: list[str]) -> tuple[Labeller, Scores]:
    """Return the labeller, and the scores that each example gets from a fit on only the examples before it."""
    count = len(inputs)
    table = _Table(inputs)
    gram = table.gram()
    gram[np.diag_indices(count)] += PENALTY * 2 ** np.linspace(HALVINGS, 0, count)
    # Row i of a Cholesky factor depends on the first i examples alone, so solving with it yields how far each
    # example is from what its predecessors predict.
    lower = np.linalg.cholesky(gram).astype(float, copy=False)
    surprise = _solve(lower, truth - name_scores(inputs, names))
    forecasts = truth - surprise * lower.diagonal()[:, None]
    duals = _solve(lower.T[::-1, ::-1], surprise[::-1])[::-1]
    weights = table.weighted_sums(duals)
    for column in weights.T:
        column[np.argsort(-(abs(column) * table.reach).round(9), kind="stable")[WEIGHTS_KEPT:]] = 0
    weights = (weights * table.rarity[:, None]).round(DECIMALS)
    used = weights.any(axis=1)
    rivals = _rivals(truth)
    floors = [_floor(own | truth[:, against].any(axis=1)) for own, against in zip(truth.T, rivals, strict=True)]
    return Labeller(names, table.hashes[used], weights[used], rivals, floors), forecasts


def _solve(lower: Scores, targets: Scores) -> Scores:
    """Solve a triangular system by substitution. NumPy has only a general solver, whose time is cubic."""
    solution = np.zeros(targets.shape)
    for start in range(0, len(lower), _STEP):
        step = slice(start, start + _STEP)
        explained = np.ascontiguousarray(lower[step, :start]) @ solution[:start]
        solution[step] = np.linalg.solve(lower[step, step], targets[step] - explained)
    return solution


class _Table:
    """The examples' features as a sparse matrix in order of column and then row, each column scaled by its rarity."""

    def __init__(self, inputs: Sequence[Input]) -> None:
        hashes, values = (np.concatenate(part) for part in zip(*(each.features for each in inputs), strict=True))
        rows = np.repeat(np.arange(len(inputs)), [len(each.features[0]) for each in inputs])
        vocabulary, counts = np.unique(hashes, return_counts=True)
        common = counts >= MIN_EXAMPLES_A_FEATURE
        order = np.argsort(hashes.astype(np.int64) * len(inputs) + rows)[np.repeat(common, counts)]
        self.hashes, self._counts = vocabulary[common], counts[common]
        self.rarity = 2 * (1 + np.log(len(inputs) / self._counts)) / (1 + np.log(len(inputs)))
        self._columns = np.repeat(np.arange(len(self.hashes)), self._counts)
        self._height, self._rows, self._values = len(inputs), rows[order], values[order] * self.rarity[self._columns]
        self.reach = np.sqrt(np.bincount(self._columns, self._values**2))

    def gram(self) -> Scores:
        """Return the product of each two rows. Only the lower triangle is right, and Cholesky reads no more."""
        height, rows, values = self._height, self._rows, self._values
        gram = np.zeros((height, height))
        frequent = self._counts >= _FREQUENT * height
        dense, places = frequent[self._columns], frequent.cumsum()[self._columns] - 1
        for start in range(0, frequent.sum(), _BLOCK):
            block = np.zeros((height, min(_BLOCK, frequent.sum() - start)))
            inside = dense & (places // _BLOCK == start // _BLOCK)
            block[rows[inside], places[inside] - start] = values[inside]
            gram += block @ block.T
        # Most features are rare. Each of their entries is paired with itself and those below it in its column.
        ends = self._counts.cumsum()[self._columns]
        above = below = np.flatnonzero(~dense)
        while len(above):
            np.add.at(gram.ravel(), rows[below] * height + rows[above], values[below] * values[above])
            more = below + 1 < ends[above]
            above, below = above[more], below[more] + 1
        return gram

    def weighted_sums(self, weights: Scores) -> Scores:
        """Return the transposed matrix times `weights`."""
        sums = [np.bincount(self._columns, self._values * column[self._rows]) for column in weights.T]
        return np.stack(sums, axis=1, dtype=float)


def _floor(covered: Marks) -> float:
    """Where every example has a label or one of its rivals, the best of them wins on little; elsewhere on a half."""
    return round(min(0.2 + 0.6 * (1 - float(covered.mean())), 0.5), 2)


def _rivals(truth: Marks) -> Marks:
    together = truth.T.astype(float) @ truth
    rarer = np.minimum.outer(together.diagonal(), together.diagonal())
    rivals: Marks = (together <= _RIVALS_OVERLAP * rarer) & ~np.eye(len(together), dtype=bool)
    return rivals
