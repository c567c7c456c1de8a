"""The entries' embeddings, stored as int8 rows in blocks that fit the processor's cache."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from difflore.models.linear import Floats
from difflore.tasks.search.store import Store

_BLOCK = 256
_SCALE = 300  # components of a unit vector of this width rarely pass 127 / 300


def add(store: Store, first: int, vectors: Sequence[Floats]) -> None:
    """Store the vectors of the entries from number `first` on."""
    for block, run in groupby(enumerate(vectors, first), lambda pair: pair[0] // _BLOCK):
        rows = (np.stack([vector for _, vector in run]) * _SCALE).round().clip(-127, 127).astype(np.int8)
        earlier = store.value("SELECT rows FROM vectors WHERE block = ?", block) or b""
        store.execute("REPLACE INTO vectors VALUES (?, ?)", (block, earlier + rows.tobytes()))


def match(store: Store, query: Floats) -> Floats:
    """Return the cosine of every entry with a unit vector."""
    blocks = (np.frombuffer(rows, np.int8) for (rows,) in store.execute("SELECT rows FROM vectors ORDER BY block"))
    # Not BLAS: its threads cost more than so small a product, and its sums depend on a row's place in the block.
    products = [np.einsum("ij,j->i", block.reshape(-1, len(query)).astype(np.float32), query) for block in blocks]
    cosines: Floats = np.concatenate(products) / np.float32(_SCALE)
    return cosines
