"""Training rows for the classifier: who labelled what, and how much each label counts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from difflore.conventions import TYPES
from difflore.errors import DiffloreError
from difflore.models.classifier_input import Input, build_input
from difflore.models.linear import Floats
from difflore.training import dataset
from difflore.training.corpus import GivenLabel, draw
from difflore.training.recipe import ClassifierSettings

_BOT_SHARE = 0.08
_SYNC_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Row:
    """`type` and `author_type` index TYPES. Without a given label they are equal."""

    id: str
    repo: str
    input: Input
    type: int
    author_type: int | None
    unsure: bool


@dataclass(frozen=True, slots=True)
class Rows:
    """`stacking` is held out from both members, and `dev` from everything but calibration."""

    given: list[Row]
    authors: list[Row]
    stacking: list[Row]
    dev: list[Row]


def is_sampled(row: Mapping[str, Any]) -> bool:
    """Bots' changes are many and alike, so only a share of them is trained on."""
    return not row["bot"] or draw(f"bot {row['id']}") < _BOT_SHARE


def read_rows(
    data: Path,
    labels: Mapping[str, GivenLabel],
    excluded: Collection[str],
    most_authors: int | None,
    stack_share: float,
) -> Rows:
    """Build inputs for every given label, and for a sample of the changes that their authors typed."""
    given: dict[str, GivenLabel] = {}
    typed: dict[str, tuple[str, str]] = {}
    for row in dataset.read_columns(data, "id", "split", "kind", "bot", "type", "label_source", "unsure"):
        id_ = row["id"]
        if id_ in excluded or row["split"] == "test":
            continue
        if id_ in labels or row["label_source"] == "file":
            given[id_] = labels.get(id_) or GivenLabel(row["type"], row["unsure"])
        elif row["kind"] == "sync" and draw(f"sync {id_}") < _SYNC_SHARE:
            typed[id_] = (row["split"], "chore")
        elif row["type"] and is_sampled(row):
            typed[id_] = (row["split"], row["type"])
    if not given:  # authors' prefixes are all there is
        given = {id_: GivenLabel(typed[id_][1]) for id_ in sorted(typed, key=draw)[:most_authors]}
    sampled = sorted((id_ for id_, (split, _) in typed.items() if split == "train" and id_ not in given), key=draw)

    rows = Rows([], [], [], [])
    for example in dataset.read_examples(data, [*given, *sampled[:most_authors]]):
        id_ = example.change.id
        label = given.get(id_) or GivenLabel(typed[id_][1])
        author_type = TYPES.index(example.author_type) if example.author_type else None
        built = Row(id_, example.repo, build_input(example.change), TYPES.index(label.type), author_type, label.unsure)
        (rows.dev if example.split == "dev" else rows.given if id_ in given else rows.authors).append(built)
    if len({row.type for row in rows.given}) < 2 or len(rows.given) < 20:
        dataset.require_split(data, "train")
        types = ", ".join(sorted({TYPES[row.type] for row in rows.given})) or "none"
        raise DiffloreError(
            f"{data} has {len(rows.given)} labelled training changes (types: {types}); 20, of two types, are the least"
        )
    return _hold_out(rows, stack_share)


def _hold_out(rows: Rows, share: float) -> Rows:
    """Set whole repositories aside for the stack, or single changes where there are few repositories."""
    repos = sorted({row.repo for row in rows.given}, key=draw)
    if held := set(repos[: int(len(repos) * share)]):
        ids = {row.id for row in rows.given + rows.authors if row.repo in held}
    else:
        ids = set(sorted((row.id for row in rows.given), key=draw)[: max(5, int(len(rows.given) * share))])
    given, authors = ([row for row in each if row.id not in ids] for each in (rows.given, rows.authors))
    return Rows(given, authors, [row for row in rows.given if row.id in ids], rows.dev)


def weights_of(rows: list[Row], settings: ClassifierSettings) -> Floats:
    """Close calls count less and rare types more; the mean is 1."""
    types = np.array([row.type for row in rows])
    weights = np.bincount(types)[types] ** -settings.balance
    weights *= [settings.unsure_weight if row.unsure else 1 for row in rows]
    result: Floats = (weights / weights.mean()).astype(np.float32)
    return result


def cleaned_targets(rows: Rows, beliefs: Floats) -> Floats:
    """Turn authors' noisy prefixes into distributions over types.

    Changes that have both a prefix and a given label show how authors use each prefix. Bayes' rule
    joins that with `beliefs`, a first model's probabilities for `rows.authors`.
    """
    usage = np.eye(len(TYPES)) + 0.1
    for row in rows.given:
        if row.author_type is not None:
            usage[row.type, row.author_type] += 1
    likelihood = usage / usage.sum(axis=1, keepdims=True)
    targets = beliefs * likelihood[:, [row.type for row in rows.authors]].T
    result: Floats = (targets / targets.sum(axis=1, keepdims=True)).astype(np.float32)
    return result
