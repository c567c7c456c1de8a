"""Scoring a classifier, through the same function that users call, with authors' prefixes stripped."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np

from difflore.change import Change
from difflore.conventions import CATEGORIES, CATEGORY_OF, TYPE_OF_WORD, TYPES
from difflore.errors import needs_extra
from difflore.files import StrPath
from difflore.models.bundle import read_manifest
from difflore.models.classifier import TO_CATEGORY
from difflore.models.linear import Floats
from difflore.sources.tables import Row
from difflore.tasks.label import label_changes
from difflore.training.scoring.metrics import LabelScores, label_scores
from difflore.training.scoring.sets import changes_of

# Levin and Yehudai's maintenance activities: corrective, adaptive, perfective.
_ACTIVITY_OF = dict.fromkeys(TYPES, "p") | {"fix": "c", "feat": "a"}
_LEVELS = {"type": dict(zip(TYPES, TYPES, strict=True)), "category": CATEGORY_OF, "activity": _ACTIVITY_OF}
_BY_CATEGORY = {"fasttext": "baseline", "thesis": "predict"}  # research bundles, and the modules that run them


@dataclass(frozen=True, slots=True)
class LabelEvaluation:
    """The scores of one set at one `level`: `category`, `type` or `activity`."""

    set: str
    level: str
    classes: list[str]
    scores: LabelScores


def evaluate_labels(rows: list[Row], name: str, clones: Path | None, model: StrPath | None) -> list[LabelEvaluation]:
    answers = [_answer(row) for row in rows]
    by_type, knows_types = _predict(changes_of(rows, clones), model)
    truths = {
        "category": [CATEGORY_OF.get(answer, answer) for answer in answers],
        "type": answers,
        "activity": answers,
    }
    results = []
    for level, truth in truths.items():
        class_of = _LEVELS[level]
        if not set(truth) <= set(class_of.values()) or (level == "type" and not knows_types):
            continue
        # A set that uses only some of the types is scored on the likeliest of its own.
        classes = [each for each in dict.fromkeys(class_of.values()) if level != "type" or each in truth]
        if len(classes) == 1:  # with no other type to choose, every answer would count as right
            continue
        probabilities = (
            by_type @ np.array([[class_of[t] == each for each in classes] for t in TYPES], np.float32) + 1e-9
        )
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        scores = label_scores(np.array([classes.index(each) for each in truth]), probabilities)
        results.append(LabelEvaluation(name, level, classes, scores))
    if not results:
        raise rows[0].error("this set mixes maintenance activities with types or categories")
    return results


def _predict(changes: Iterable[Change], model: StrPath | None) -> tuple[Floats, bool]:
    """Each change's probabilities by type, and whether the model tells a category's types apart."""
    if model is not None and (module := _BY_CATEGORY.get(read_manifest(Path(model))["task"])):
        with needs_extra("train"):
            predict = import_module(f"difflore.training.thesis.{module}").predict
        return predict(model, changes) @ (TO_CATEGORY / TO_CATEGORY.sum(axis=0)).T, False
    labels = label_changes(changes, ignore_prefix=True, model=model)
    return np.array([list(each.type_probabilities.values()) for each in labels], np.float32), True


def _answer(row: Row) -> str:
    answer = (row.text("type") or row.text("category") or row.text("label")).strip().lower()
    if answer in TYPE_OF_WORD or answer in CATEGORIES or answer in _ACTIVITY_OF.values():
        return TYPE_OF_WORD.get(answer, answer)
    raise row.error(f"'{answer}' is no type or category" if answer else "it has no 'type', 'category' or 'label'")
