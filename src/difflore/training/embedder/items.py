"""The embedder's training data: a vocabulary, and changes with the subjects that should find them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from difflore.conventions import strip_prefix
from difflore.errors import DiffloreError
from difflore.models.embedder_input import build_document, is_pair, stems_of, words_of
from difflore.sources.tables import read_rows
from difflore.training import dataset
from difflore.training.corpus import commit_id
from difflore.training.run import Run

Ids = NDArray[np.int32]

_MAX_REPOSITORIES_NEEDED = 4


@dataclass(frozen=True, slots=True)
class Item:
    """One change as three parallel arrays: a word, the field that has it, and how often. `given` is its subject."""

    repo: str
    words: Ids
    fields: NDArray[np.uint8]
    counts: NDArray[np.int32]
    given: Ids


@dataclass(frozen=True, slots=True)
class Corpus:
    """`spellings` has the commonest word for each stem of `vocabulary`, and `shares` the share of changes with it."""

    vocabulary: list[str]
    spellings: list[str]
    shares: NDArray[np.float64]
    train: list[Item]
    dev: list[Item]


def read_corpus(run: Run) -> Corpus:
    rows = (row for path in run.recipe.data.subjects for row in read_rows(path))
    subjects = {commit_id(row): row.required("subject") for row in rows}
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    spelled: Counter[str] = Counter()
    splits: dict[str, list[Item]] = defaultdict(list)
    for example in dataset.read_examples(run.data):
        change = example.change
        if example.bot or change.id in run.excluded or not change.files:
            continue
        fields = build_document(replace(change, title=strip_prefix(change.title))).fields
        found = [(numbers[t], i, n) for i, field in enumerate(fields) for t, n in field.items() if not is_pair(t)]
        words, places, counts = np.array(found, np.int32).reshape(-1, 3).T
        given = np.array([numbers[stem] for stem in stems_of(words_of(subjects.get(change.id, "")))], np.int32)
        splits[example.split].append(Item(example.repo, words, places.astype(np.uint8), counts, given))
        if example.split == "train":
            spelled.update(words_of(f"{change.title} {change.body[:500]}"))
    if not splits["train"]:
        dataset.require_split(run.data, "train")
        raise DiffloreError(f"{run.data} holds no changes to train on")

    kept, shares = _choose_words(splits["train"], len(numbers), run.recipe.base.vocabulary)
    renumbered = np.full(len(numbers), -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    stems = list(numbers)
    vocabulary = [stems[number] for number in kept]
    rarest_first = [word for word, _ in reversed(spelled.most_common())]
    spelling = dict(zip(stems_of(rarest_first), rarest_first, strict=True))
    train, dev = (list(_renumber(splits[split], renumbered)) for split in ("train", "dev"))
    return Corpus(vocabulary, [spelling.get(stem, stem) for stem in vocabulary], shares, train, dev)


def _choose_words(items: list[Item], count: int, size: int | None) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Keep the words of the most repositories: one project's own names are left to the lexical search."""
    changes: dict[str, NDArray[np.int32]] = defaultdict(lambda: np.zeros(count, np.int32))
    for item in items:
        changes[item.repo][item.words] += 1
    spread = np.sum([each > 0 for each in changes.values()], axis=0)
    total = np.sum(list(changes.values()), axis=0)
    order = np.lexsort((-total, -spread))
    kept = order[spread[order] >= min(_MAX_REPOSITORIES_NEEDED, 1 + len(changes) // 20)][:size]
    return kept, total[kept] / len(items)


def _renumber(items: list[Item], numbers: Ids) -> Iterable[Item]:
    for item in items:
        words, given = numbers[item.words], numbers[item.given]
        known = words >= 0
        yield Item(item.repo, words[known], item.fields[known], item.counts[known], np.unique(given[given >= 0]))
