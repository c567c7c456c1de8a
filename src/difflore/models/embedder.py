"""The embedder: a vector for each word stem, summed with learned weights. NumPy is all that it needs."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from difflore.files import StrPath, read_text
from difflore.models.bundle import open_bundle
from difflore.models.embedder_input import INPUT_VERSION, Document
from difflore.models.linear import Floats

VOCABULARY, VECTORS, WEIGHTS = "vocabulary.txt", "vectors.npy", "weights.npy"

# A field is divided by this power of its squared length: 0.5 would give all fields one length, 0 leave them be.
FIELD_DAMPING = 0.35


class Embedder:
    """Queries and changes become unit vectors whose dot product says how well they fit; zeros if no word is known."""

    def __init__(self, path: StrPath | None = None) -> None:
        bundle = open_bundle(path, "embedder", INPUT_VERSION)
        stems = read_text(bundle.folder / VOCABULARY).split()
        self._rows = dict(zip(stems, range(len(stems)), strict=True))
        self._vectors = np.asarray(np.load(bundle.folder / VECTORS, mmap_mode="r"))
        self._scales, self._query_weights, self._change_weights = np.load(bundle.folder / WEIGHTS)
        self._field_weights: list[float] = bundle.manifest["settings"]["field_weights"]
        self.width: int = self._vectors.shape[1]
        self.digest = hashlib.sha256(repr((bundle.manifest["checksums"], self._field_weights)).encode()).hexdigest()

    def embed_query(self, terms: Mapping[str, float]) -> Floats:
        rows, weights = self._known(terms)
        return self._sum(rows, weights * self._query_weights[rows])

    def embed_change(self, document: Document) -> Floats:
        found, weighted = [], []
        for field, field_weight in zip(document.fields, self._field_weights, strict=True):
            rows, counts = self._known(field)
            weights = np.log1p(counts) * self._change_weights[rows]
            found.append(rows)
            weighted.append(weights * (field_weight / (weights @ weights + 1) ** FIELD_DAMPING))
        return self._sum(np.concatenate(found), np.concatenate(weighted))

    def _known(self, terms: Mapping[str, float]) -> tuple[NDArray[np.intp], Floats]:
        known = [term for term in terms if term in self._rows]
        return np.array([self._rows[t] for t in known], np.intp), np.array([terms[t] for t in known], np.float32)

    def _sum(self, rows: NDArray[np.intp], weights: Floats) -> Floats:
        total = (weights * self._scales[rows]) @ self._vectors[rows].astype(np.float32)
        unit: Floats = total / (np.linalg.norm(total) or 1)
        return unit


@lru_cache(maxsize=1)
def shipped_embedder() -> Embedder:
    return Embedder()
