"""How far two annotators agree, or an annotator and the model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from difflore.conventions import CATEGORIES, CATEGORY_OF, TYPES


@dataclass(frozen=True, slots=True)
class Level:
    """Agreement by category or by type. `confusion[a][b]` counts changes that the first called a and the second b.

    `observed` is the share agreed on. It is None with no shared change; Cohen's `kappa` is also None where both
    always gave the same one answer, since chance then explains everything.
    """

    observed: float | None
    kappa: float | None
    confusion: dict[str, dict[str, int]]


@dataclass(frozen=True, slots=True)
class Disagreement:
    """The two types given to a change."""

    id: str
    title: str
    first: str
    second: str
    same_category: bool


@dataclass(frozen=True, slots=True)
class Agreement:
    """Over the `shared` changes that both labelled. Disagreements about the category come first."""

    first: str
    second: str
    shared: int
    category: Level
    type: Level
    disagreements: list[Disagreement]


def compare(names: tuple[str, str], pairs: Mapping[str, tuple[str, str]], titles: Mapping[str, str]) -> Agreement:
    """`pairs` holds both sides' types, by change."""
    disagreements = [
        Disagreement(id_, titles.get(id_, ""), first, second, CATEGORY_OF[first] == CATEGORY_OF[second])
        for id_, (first, second) in pairs.items()
        if first != second
    ]
    return Agreement(
        *names,
        len(pairs),
        _level([(CATEGORY_OF[first], CATEGORY_OF[second]) for first, second in pairs.values()], CATEGORIES),
        _level(list(pairs.values()), TYPES),
        sorted(disagreements, key=lambda each: each.same_category),
    )


def _level(pairs: Sequence[tuple[str, str]], classes: Sequence[str]) -> Level:
    counts, total = Counter(pairs), len(pairs)
    firsts, seconds = Counter(first for first, _ in pairs), Counter(second for _, second in pairs)
    agreed = sum(counts[each, each] for each in classes)
    by_chance = sum(firsts[each] * seconds[each] for each in classes)
    return Level(
        agreed / total if total else None,
        (total * agreed - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None,
        {first: {second: counts[first, second] for second in classes} for first in classes},
    )
