"""Changes to rows: their labels, their fingerprints, and what a worker sends back."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from difflore.change import Change
from difflore.config import LabelSettings
from difflore.conventions import CATEGORY_OF, TYPES, is_bot, parse_prefix
from difflore.errors import DiffloreError
from difflore.sources.forges import Issue
from difflore.tasks.apply.names import Names
from difflore.training import dataset
from difflore.training.corpus import GivenLabel
from difflore.training.mining.filters import Filters
from difflore.training.mining.origins import Origin

_CONTEXT = re.compile(r"^ .*\n?", re.MULTILINE)


@dataclass(slots=True)
class Harvest:
    """What came of a batch. `failures` are of single changes, and `stop` is why the repository cannot go on."""

    table: pa.Table
    fingerprints: list[bytes]
    filtered: list[str]
    failures: dict[str, str] = field(default_factory=dict)
    stop: DiffloreError | None = None


def harvest(examples: Sequence[dataset.Example], filters: Filters) -> Harvest:
    kept, filtered = [], []
    for example in examples:
        if filters.keeps(example.change):
            kept.append(example)
        else:
            filtered.append(example.change.id)
    return Harvest(dataset.to_table(kept), [_fingerprint(each.change) for each in kept], filtered)


def to_example(
    change: Change,
    origin: Origin,
    label: GivenLabel | None,
    labels: tuple[str, ...] = (),
    issues: tuple[Issue, ...] = (),
) -> dataset.Example:
    prefix = parse_prefix(change.title)
    types = {
        "file": label.type if label else None,
        "author": prefix.type if prefix else None,
        "forge": type_of_labels(labels),
    }
    source, type_ = next(((source, type_) for source, type_ in types.items() if type_), (None, None))
    return dataset.Example(
        change,
        repo=origin.name,
        split=origin.split,
        bot=is_bot(change.author),
        author_type=types["author"],
        type=type_,
        label_source=source,
        unsure=bool(label and label.unsure),
        labels=labels,
        issues=issues,
    )


def type_of_labels(labels: Sequence[str]) -> str | None:
    """The one type that a pull request's labels declare. Labels that disagree declare none."""
    names = Names(labels, LabelSettings())
    categories = {category for label in labels if (category := names.category_of(label))}
    if len(categories) != 1:
        return None
    category = categories.pop()
    types = [type_ for type_ in TYPES if CATEGORY_OF[type_] == category]
    own = [type_ for type_ in types if names.of_category(category, type_) != names.of_category(category)]
    return None if len(own) > 1 else (own or types)[-1]  # `chore` is the last of its category


def _fingerprint(change: Change) -> bytes:
    """Equal for a commit, its cherry-picks, and a pull request that holds only that commit."""
    digest = hashlib.blake2b(digest_size=16)
    if not any(file.hunks for file in change.files):
        digest.update(change.id.encode())
    for file in change.files:
        digest.update(f"\0{file.path}\0{file.added}\0{file.removed}\0".encode())
        for hunk in file.hunks:
            digest.update(_CONTEXT.sub("", hunk.text).encode())
    return digest.digest()
