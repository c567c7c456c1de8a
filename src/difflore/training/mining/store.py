"""The one writer of a data set: it drops duplicates, and keeps the parts and the ledger in step."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from difflore.errors import DiffloreError
from difflore.training import dataset
from difflore.training.corpus import GivenLabel
from difflore.training.mining.filters import Filters
from difflore.training.mining.ledger import Ledger
from difflore.training.mining.origins import Origin
from difflore.training.mining.rows import Harvest


class Store:
    def __init__(self, folder: Path, ledger: Ledger, labels: Mapping[str, GivenLabel], filters: Filters) -> None:
        self._folder, self.ledger = folder, ledger
        digest = hashlib.sha256(repr(sorted(labels.items())).encode()).hexdigest()
        self._require("labels", digest, "was mined with other labels")
        self._require("filters", repr((filters.min_message, filters.languages)), "was mined with other filters")
        self._match_parts()

    def check_splits(self, origins: Iterable[Origin]) -> None:
        for origin in origins:
            self._require(f"split of {origin.name.lower()}", origin.split, f"holds {origin.name} in another split")

    def add(self, harvest: Harvest, split: str, is_asked_for: Callable[[str], bool]) -> pa.Table:
        """Write the new rows, and return them."""
        fresh = []
        for id_, fingerprint in zip(harvest.table["id"].to_pylist(), harvest.fingerprints, strict=True):
            is_new, twin = self.ledger.add(id_), self.ledger.add_content(fingerprint, split)
            # A row that was asked for outlives a twin in its own split, never one in another.
            fresh.append(is_new and (twin is None or (twin == split and is_asked_for(id_))))
        for id_ in harvest.filtered:
            self.ledger.add(id_)
        table = harvest.table.filter(pa.array(fresh, pa.bool_()))
        if table.num_rows:
            dataset.write_part(table, self._part(self.ledger.add_part(table.num_rows)))
        self.ledger.commit()
        return table

    def _match_parts(self) -> None:
        """A run that was killed may have left one part that the ledger never heard of. Any other gap is damage."""
        last = self.ledger.last_part()
        if self._part(last + 2).exists():
            raise DiffloreError(f"the ledger of {self._folder} is older than its parts; mine into a new folder")
        for part in map(self._part, range(1, last + 1)):
            if not (part.is_file() and part.stat().st_size):
                raise DiffloreError(f"{part} is missing or empty; restore it, or mine into a new folder")
        for stray in (self._part(last + 1), *self._folder.glob(".part-*.tmp")):
            stray.unlink(missing_ok=True)

    def _require(self, name: str, value: str, problem: str) -> None:
        if not self.ledger.keeps(name, value):
            raise DiffloreError(f"{self._folder} {problem}; mine into a new folder")

    def _part(self, number: int) -> Path:
        return self._folder / f"part-{number:06}.parquet"
