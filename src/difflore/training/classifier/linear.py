"""Fitting the linear member by logistic regression, and quantising it."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from difflore.models.linear import Features, Linear, find

_NEVER = -20.0


def fit_linear(
    rows: Sequence[Features],
    classes: ArrayLike,
    weights: ArrayLike,
    *,
    class_count: int,
    c: float,
    min_count: int,
) -> Linear:
    """Fit on the features that `min_count` rows or more have."""
    hashes, counts = np.unique(np.concatenate([hashes for hashes, _ in rows]), return_counts=True)
    vocabulary = hashes[counts >= min(min_count, counts.max())]
    found = [find(vocabulary, hashes) for hashes, _ in rows]
    values = np.concatenate([values[known] for (_, values), (_, known) in zip(rows, found, strict=True)])
    starts = np.cumsum([0, *(len(places) for places, _ in found)])
    matrix = csr_matrix((values, np.concatenate([places for places, _ in found]), starts), (len(rows), len(vocabulary)))
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        model = LogisticRegression(C=c, max_iter=150).fit(matrix, classes, sample_weight=weights)

    coefficients = np.zeros((len(vocabulary), class_count))
    bias = np.full(class_count, _NEVER, np.float32)
    bias[model.classes_] = 0
    fitted = model.classes_[-len(model.coef_) :]  # with two classes there is one column, for the second
    coefficients[:, fitted], bias[fitted] = model.coef_.T, model.intercept_
    scale = (np.abs(coefficients).max(axis=1) / 126).clip(min=1e-4).astype(np.float16)
    return Linear(vocabulary, np.rint(coefficients / scale[:, None]).astype(np.int8), scale, bias)
