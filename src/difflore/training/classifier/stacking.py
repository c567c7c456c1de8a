"""Fitting the stack on held-out training rows, and calibrating it on `dev`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from difflore.conventions import CATEGORIES, TYPES
from difflore.models.classifier import TO_CATEGORY, Stack
from difflore.models.linear import Floats

_CATEGORY = TO_CATEGORY.argmax(axis=1)


def _loss(logits: Floats, types: NDArray[np.intp]) -> float:
    """The summed log loss of the category, and a little of the type's."""
    total = logsumexp(logits, axis=1)
    category = logsumexp(logits, axis=1, b=TO_CATEGORY.T[_CATEGORY[types]])
    return float(np.sum(total - category) + 0.3 * np.sum(total - logits[np.arange(len(types)), types]))


def _minimise(loss: Callable[[Floats], float], start: list[float], pull: float) -> Floats:
    """Minimise, pulled toward `start` so that a few rows cannot move the result far."""
    result: Floats = minimize(lambda x: loss(x) + pull * np.sum((x - start) ** 2), start, method="L-BFGS-B").x
    return result


def fit_stack(views: list[Floats], types: NDArray[np.intp]) -> Stack:
    """Weigh the members. `views` holds their logits for the same rows, seen in each view."""

    def weigh(logits: Floats) -> Floats:
        return _minimise(lambda x: _loss(np.einsum("nmt,m->nt", logits, x), types), [0.5, 0.5], 2)

    return Stack(np.array(list(map(weigh, views)), np.float32), np.zeros((len(views), len(TYPES)), np.float32))


def calibrate(stack: Stack, views: list[Floats], types: NDArray[np.intp]) -> Stack:
    """Fit a temperature and a bias by category for each view, and fold them into the stack."""

    def adjust(logits: Floats, weights: Floats) -> Floats:
        stacked = np.einsum("nmt,m->nt", logits, weights).astype(np.float64)
        return _minimise(lambda x: _loss(stacked * x[0] + x[1:][_CATEGORY], types), [1, *[0] * len(CATEGORIES)], 8)

    fitted = np.array(list(map(adjust, views, stack.weights)), np.float32)
    return Stack(stack.weights * fitted[:, :1], fitted[:, 1:][:, _CATEGORY])
