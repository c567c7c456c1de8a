"""A linear model over hashed features, with int8 weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Features = tuple[NDArray[np.uint32], Floats]


@dataclass(frozen=True, slots=True)
class Linear:
    """`weights` has a row for each of the sorted `hashes`, to be multiplied by that row's `scale`."""

    hashes: NDArray[np.uint32]
    weights: NDArray[np.int8]
    scale: NDArray[np.float16]
    bias: Floats

    def logits(self, rows: Sequence[Features]) -> Floats:
        result = np.tile(self.bias, (len(rows), 1))
        for logits, (hashes, values) in zip(result, rows, strict=True):
            found, known = find(self.hashes, hashes)
            logits += (values[known] * self.scale[found]) @ self.weights[found]
        return result


def find(vocabulary: NDArray[np.uint32], hashes: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return the places in `vocabulary` of the hashes that it holds, and which hashes those are."""
    places = np.searchsorted(vocabulary, hashes).clip(max=len(vocabulary) - 1)
    known = vocabulary[places] == hashes
    return places[known], known


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    result: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return result
