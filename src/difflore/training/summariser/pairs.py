"""The changes that pass the paper's filters, prepared."""

import hashlib
import heapq
from collections.abc import Iterable
from dataclasses import dataclass

from difflore.change import Change
from difflore.training import dataset
from difflore.training.run import Run
from difflore.training.scoring.subjects import author_subject, main_language
from difflore.training.summariser.code import LANGUAGES
from difflore.training.summariser.inputs import MIN_CHARACTERS, Piece, pieces_of
from difflore.training.summariser.recipe import SummariserRecipe


@dataclass(frozen=True, slots=True)
class Pair:
    id: str
    language: str
    pieces: list[Piece]
    subject: str


def is_eligible(change: Change) -> bool:
    long_enough = len(author_subject(change)) >= MIN_CHARACTERS
    return long_enough and change.kind != "sync" and main_language(change) in LANGUAGES


def read_pairs(run: Run[SummariserRecipe], split: str, most: int | None) -> list[Pair]:
    """A seeded sample of a split, without bots' changes. Those that touch only comments drop out after the draw."""
    run.report(f"preparing the {split} split")
    changes: Iterable[Change] = (
        example.change
        for table in dataset.read_parts(run.data)
        for example in dataset.to_examples(table.filter([each == split for each in table["split"].to_pylist()]))
        if not example.bot and example.change.id not in run.excluded and is_eligible(example.change)
    )
    if most is not None:
        changes = heapq.nsmallest(
            most, changes, lambda c: hashlib.sha256(f"{run.recipe.seed} {c.id}".encode()).digest()
        )
    pairs = (Pair(c.id, main_language(c), pieces_of(c, run.recipe.model.pieces), author_subject(c)) for c in changes)
    return sorted((pair for pair in pairs if pair.pieces), key=lambda pair: pair.id)
