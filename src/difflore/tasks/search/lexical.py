"""BM25F over lists of entries by term, which are stored in blocks and summed with NumPy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from difflore.models.embedder_input import Document, is_pair
from difflore.models.linear import Floats
from difflore.tasks.search.store import Store

# For each field of words in a Document, its weight and usual length. Fixed lengths keep stored strengths valid.
_FIELDS = ((2.0, 7), (0.8, 12), (1.2, 25), (1.0, 180), (0.3, 200))
_LENGTH_EFFECT = 0.75
_SATURATION = 2.5

_BLOCK = 4096
_POSTING = np.dtype([("offset", "<u2"), ("strength", "u1")])


@dataclass(frozen=True, slots=True)
class Matches:
    """`scores` has one value an entry. `worth` is the most that each of the query's terms can add to a score."""

    scores: Floats
    worth: dict[str, float]


def strengths(document: Document) -> dict[str, float]:
    """Return how strongly, from 0 to 1, a document is about each of its terms."""
    totals: dict[str, float] = defaultdict(float)
    for field, (weight, usual) in zip(document.fields, _FIELDS, strict=False):
        each = weight / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * field.total() / usual)
        for term, count in field.items():
            totals[term] += each * count
    return {term: total / (total + _SATURATION) for term, total in totals.items()}


def add(store: Store, first: int, documents: Sequence[Document]) -> None:
    """Store the terms of the entries from number `first` on."""
    blocks: dict[int, dict[str, bytearray]] = defaultdict(lambda: defaultdict(bytearray))
    for entry, document in enumerate(documents, first):
        lists, offset = blocks[entry // _BLOCK], entry % _BLOCK
        for term, strength in strengths(document).items():
            lists[term] += (offset | int(strength * 255) + 1 << 16).to_bytes(_POSTING.itemsize, "little")
    store.executemany(
        "INSERT INTO postings VALUES (?, ?, ?) ON CONFLICT (block, term) "
        "DO UPDATE SET list = CAST(list || excluded.list AS BLOB)",
        ((block, term, lists[term]) for block, lists in blocks.items() for term in sorted(lists)),
    )


def match(store: Store, terms: Mapping[str, float], live: NDArray[np.bool_]) -> Matches:
    """Score every entry. Only `live` entries count towards a term's rarity, so rewritten history leaves no trace."""
    scores, worth, count = np.zeros(len(live), np.float32), {}, np.count_nonzero(live)
    blocks = ",".join(map(str, range(len(live) // _BLOCK + 1)))
    for term, weight in terms.items():
        found = store.execute(f"SELECT block, list FROM postings WHERE block IN ({blocks}) AND term = ?", (term,))
        rows = found.fetchall()
        postings = np.frombuffer(b"".join(data for _, data in rows), _POSTING)
        starts = np.array([block * _BLOCK for block, _ in rows], np.intp)
        entries = np.repeat(starts, [len(data) // _POSTING.itemsize for _, data in rows]) + postings["offset"]
        holders = np.count_nonzero(live[entries])
        worth[term] = weight * float(np.log1p((count - holders + 0.5) / (holders + 0.5)))
        scores[entries] += postings["strength"] * np.float32(worth[term] / 255)
    total = sum(value for term, value in worth.items() if not is_pair(term)) or 1.0
    return Matches(scores / np.float32(total), {term: value / total for term, value in worth.items()})
