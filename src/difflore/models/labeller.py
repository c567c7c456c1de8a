"""A repository's own labels: one linear score a label, and the rule that turns scores into labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from difflore.models.labeller_input import Input, name_stems, named
from difflore.models.linear import find

Scores = NDArray[np.float64]
Marks = NDArray[np.bool_]

SURE = 0.7


@dataclass(frozen=True, slots=True)
class Labeller:
    """`weights` has a row for each of the sorted `hashes` and a column a label.

    `rivals[a, b]` is true for two labels that hardly ever go together.
    """

    names: list[str]
    hashes: NDArray[np.uint32]
    weights: Scores
    rivals: Marks
    floors: list[float]

    def scores(self, inputs: Sequence[Input]) -> Scores:
        """Return a row for each input, near 1 where a label applies and near 0 where it does not."""
        result = name_scores(inputs, self.names)
        for row, each in zip(result, inputs if len(self.hashes) else (), strict=False):
            hashes, values = each.features
            found, known = find(self.hashes, hashes)
            row += values[known] @ self.weights[found]
        return result

    def decide(self, scores: Scores) -> Marks:
        """Give a label that is sure, or that scores above its floor and above each of its rivals."""
        chosen = scores >= SURE
        for column, (against, floor) in enumerate(zip(self.rivals, self.floors, strict=True)):
            chosen[:, column] |= scores[:, column] > scores[:, against].max(axis=1, initial=floor)
        return chosen


def name_scores(inputs: Sequence[Input], names: Sequence[str]) -> Scores:
    stems = name_stems(tuple(names))
    return np.array([[named(each, own) for own in stems] for each in inputs], float).reshape(-1, len(names))
