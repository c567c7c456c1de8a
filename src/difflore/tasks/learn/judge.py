"""Which labels are predicted well enough to turn on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from difflore.models.labeller import Labeller, Marks
from difflore.models.labeller_fit import fit
from difflore.models.labeller_input import Input

MIN_PRECISION = 0.5
MIN_KAPPA = 0.4
MIN_HITS = 2
ENOUGH_CASES = 15
APPLY_PRECISION = 0.95
APPLY_HITS = 10


@dataclass(frozen=True, slots=True)
class LabelScore:
    """`examples` carry the label, and `tested` of them are in the newest fifth.

    `precision` and `recall` are on that fifth, from a fit on the rest; None where there is nothing to count.
    `reason` is the record on which a label is on or off; for a rare label it reaches back past that fifth.
    `apply` says whether that record is good enough for a prediction to be set on a forge.
    """

    label: str
    on: bool
    examples: int
    tested: int
    precision: float | None
    recall: float | None
    reason: str
    apply: bool


def fit_and_judge(inputs: Sequence[Input], truth: Marks, names: list[str]) -> tuple[Labeller, list[LabelScore]]:
    """Fit on all the examples, which come oldest first, and score each label with a fit that lacks the newest fifth."""
    split = len(inputs) - len(inputs) // 5
    older, older_forecasts = fit(inputs[:split], truth[:split], names)
    labeller, forecasts = fit(inputs, truth, names)
    held_out = older.decide(np.concatenate([older_forecasts, older.scores(inputs[split:])]))
    scores = []
    for name, true, given, stepwise in zip(names, truth.T, held_out.T, labeller.decide(forecasts).T, strict=True):
        new_true, new_given = true[split:], given[split:]
        # The older fit hardly knows a young label, which is judged on each example from all those before it.
        judged = stepwise if true[:split].sum() < 2 * new_true.sum() else given
        # A rare label has too few cases in the newest fifth for a verdict, so its window reaches further back.
        start = min(split, int(np.flatnonzero(true | judged)[-ENOUGH_CASES:][0]))
        on, reason = _verdict(true[start:], judged[start:])
        precision, recall = _share(new_true[new_given]), _share(new_given[new_true])
        apply = on and bool((true & judged)[start:].sum() >= max(APPLY_HITS, APPLY_PRECISION * judged[start:].sum()))
        scores.append(LabelScore(name, on, int(true.sum()), int(new_true.sum()), precision, recall, reason, apply))
    return labeller, scores


def _verdict(true: Marks, given: Marks) -> tuple[bool, str]:
    """Cohen's kappa keeps out a label that nearly every change has: it is often right, and says nothing."""
    hits = int((true & given).sum())
    record = f"right {hits} of {given.sum()} times, missed {true.sum() - hits}"
    if hits < MIN_HITS or hits <= MIN_PRECISION * given.sum():
        return False, record
    chance = true.mean() * given.mean() + (1 - true.mean()) * (1 - given.mean())
    if (true == given).mean() - chance > MIN_KAPPA * (1 - chance):
        return True, record
    return False, f"{record}, too near chance"


def _share(marks: Marks) -> float | None:
    return round(float(marks.mean()), 3) if len(marks) else None
