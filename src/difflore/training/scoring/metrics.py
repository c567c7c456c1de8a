"""Scores for labels: by class, with calibration and bootstrap intervals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix

from difflore.models.linear import Floats

SURE = 0.9

_RESAMPLES = 2000
_BINS = 10


@dataclass(frozen=True, slots=True)
class Bin:
    confidence: float
    accuracy: float
    count: int


@dataclass(frozen=True, slots=True)
class LabelScores:
    """Lists run over the classes. `confusion` has a row for each true class. Intervals are 95%."""

    rows: int
    accuracy: float
    accuracy_interval: list[float]
    macro_f1: float
    macro_f1_interval: list[float]
    precision: list[float]
    recall: list[float]
    f1: list[float]
    support: list[int]
    confusion: list[list[int]]
    calibration_error: float
    sure_share: float
    sure_accuracy: float | None
    reliability: list[Bin]

    def summary(self) -> dict[str, float | None]:
        names = ("macro_f1", "accuracy", "calibration_error", "sure_share", "sure_accuracy")
        return {name: (value := getattr(self, name)) and round(value, 3) for name in names}


def _f1(confusion: NDArray[np.int64]) -> NDArray[np.float64]:
    """F1 by class, for one confusion matrix or a stack of them."""
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    result: NDArray[np.float64] = 2 * right / (confusion.sum(axis=-1) + confusion.sum(axis=-2)).clip(min=1)
    return result


def label_scores(truth: NDArray[np.intp], probabilities: Floats) -> LabelScores:
    """Score the likeliest class of each row. The macro average is over the classes that `truth` has."""
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    right, sure = predicted == truth, confidence >= SURE
    confusion = confusion_matrix(truth, predicted, labels=range(probabilities.shape[1]))
    support = confusion.sum(axis=1)
    # Resampling rows with replacement is a multinomial draw over the matrix's cells.
    draws = np.random.default_rng(0).multinomial(len(truth), confusion.ravel() / len(truth), _RESAMPLES)
    resampled = draws.reshape(-1, *confusion.shape)
    bins = (confidence * _BINS).astype(int).clip(max=_BINS - 1)
    reliability = [
        Bin(
            float(confidence[bins == each].mean()),
            float(right[bins == each].mean()),
            int((bins == each).sum()),
        )
        for each in np.unique(bins)
    ]
    return LabelScores(
        rows=len(truth),
        accuracy=float(right.mean()),
        accuracy_interval=np.quantile(resampled.trace(axis1=1, axis2=2) / len(truth), [0.025, 0.975]).tolist(),
        macro_f1=float(_f1(confusion)[support > 0].mean()),
        macro_f1_interval=np.quantile(_f1(resampled)[:, support > 0].mean(axis=1), [0.025, 0.975]).tolist(),
        precision=(confusion.diagonal() / confusion.sum(axis=0).clip(min=1)).tolist(),
        recall=(confusion.diagonal() / support.clip(min=1)).tolist(),
        f1=_f1(confusion).tolist(),
        support=support.tolist(),
        confusion=confusion.tolist(),
        calibration_error=sum(abs(each.accuracy - each.confidence) * each.count for each in reliability) / len(truth),
        sure_share=float(sure.mean()),
        sure_accuracy=float(right[sure].mean()) if sure.any() else None,
        reliability=reliability,
    )
