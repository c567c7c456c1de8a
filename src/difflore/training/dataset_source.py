"""A mined data set as something to annotate."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from difflore.change import Change
from difflore.files import StrPath
from difflore.tasks.annotations.choice import Subject
from difflore.tasks.annotations.corrections import FILE_NAME
from difflore.tasks.annotations.sources import Listed, UnknownChangeError
from difflore.training import dataset

_PARTS_HELD = 4


class DatasetSource:
    """Holds the titles, and the diffs of only a few parts. The store is `annotations.sqlite` in the folder."""

    def __init__(self, folder: StrPath) -> None:
        self.store_path = Path(folder).absolute() / FILE_NAME
        self.listing: list[Listed] = []
        self._rows: dict[str, tuple[Path, int, Subject]] = {}
        self._read_part = lru_cache(_PARTS_HELD)(dataset.read_part)
        parts = dataset.parts_in(self.store_path.parent)
        for number, table in enumerate(dataset.read_parts(Path(folder), ["id", "title", "date", "repo"])):
            for place, row in enumerate(table.to_pylist()):
                if row["id"] not in self._rows:  # forks share commits
                    self._rows[row["id"]] = parts[number], place, Subject(row["title"], row["repo"])
                    self.listing.append(Listed(row["id"], row["title"], row["date"]))

    def read(self, ids: Sequence[str]) -> Iterator[Change]:
        for part, place, _ in map(self._find, ids):
            yield next(dataset.to_examples(self._read_part(part).slice(place, 1))).change

    def subjects(self, ids: Iterable[str]) -> dict[str, Subject]:
        return {id_: self._rows[id_][2] for id_ in ids if id_ in self._rows}

    def _find(self, id_: str) -> tuple[Path, int, Subject]:
        if id_ not in self._rows:
            raise UnknownChangeError(id_)
        return self._rows[id_]
