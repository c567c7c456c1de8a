"""The lists that name training data: repositories with their splits, and labels by commit id."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from difflore.change import COMMIT_ID
from difflore.conventions import TYPE_OF_WORD, TYPES
from difflore.errors import DiffloreError
from difflore.files import StrPath, display_name
from difflore.sources.tables import Row, read_rows
from difflore.tasks.annotations.rows import settled

SPLITS = ("test", "dev", "train")

_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "": False}


@dataclass(frozen=True, slots=True)
class Clone:
    """A repository to mine, up to `head`."""

    name: str
    path: Path
    split: str
    head: str = "HEAD"


@dataclass(frozen=True, slots=True)
class GivenLabel:
    type: str
    unsure: bool = False


def name_clone(path: StrPath, dev_share: float) -> Clone:
    """Name a clone `parent/folder`, and give it a split that depends on that name alone."""
    whole = Path(path).absolute()
    whole = whole.resolve() if whole.name == ".." else whole
    name = f"{whole.parent.name}/{whole.name}".removesuffix(".git").strip("/")
    name = os.fsencode(name).decode(errors="replace")  # the same in every locale
    return Clone(name, whole, split_of(name, dev_share))


def draw(key: str) -> float:
    """A fixed number in [0, 1) for a key, to sample without regard to order."""
    return zlib.crc32(key.encode()) / 2**32


def split_of(name: str, dev_share: float) -> str:
    return "dev" if draw(name) < dev_share else "train"


def clone_path(clones: Path, name: str) -> Path:
    """Folders are named in UTF-8, whatever the locale."""
    return clones / os.fsdecode(name.encode())


def find_clone(clones: Path, name: str) -> Path:
    """Find `owner/name` in a folder of clones, with or without a folder for each owner."""
    for candidate in (name, f"{name}.git", name.rpartition("/")[2]):
        if (path := clone_path(clones, candidate)).is_dir():
            return path
    raise DiffloreError(f"no clone of {name}: expected it at {clone_path(clones, name)}")


def commit_id(row: Row) -> str:
    id_ = (row.text("sha").strip() or row.required("id" if "id" in row.fields else "sha")).lower()
    if not COMMIT_ID.fullmatch(id_):
        raise row.error(f"{id_!r} is not a whole commit id")
    return id_


def read_labels(paths: Iterable[StrPath]) -> dict[str, GivenLabel]:
    """Read tables with `sha` (or `id`), `type`, and optionally `unsure`. A later row wins.

    Of exported annotations, each change's settled label counts.
    """
    labels = {}
    for path in paths:
        row = None
        for row in settled(read_rows(path)):
            word = row.required("type")
            if word.lower() not in TYPE_OF_WORD:
                raise row.error(f"type '{word}' is none of {', '.join(TYPES)}")
            labels[commit_id(row)] = GivenLabel(TYPE_OF_WORD[word.lower()], _is_unsure(row))
        if row is None:
            raise DiffloreError(f"{display_name(path)} holds no labels")
    return labels


def _is_unsure(row: Row) -> bool:
    word = str(row.fields.get("unsure") or "").strip().lower()
    if word in _FLAGS:
        return _FLAGS[word]
    with suppress(ValueError):
        return bool(float(word.replace(",", ".")))
    raise row.error(f"'unsure' must be 1 or 0, not '{word}'")
