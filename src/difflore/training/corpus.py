"""The lists that name training data: repositories with their splits, and labels by commit id."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from difflore.conventions import TYPE_OF_WORD, TYPES
from difflore.errors import DiffloreError
from difflore.files import StrPath, display_name
from difflore.sources.tables import Row, read_rows
from difflore.tasks.annotations.rows import COMMIT_ID, settled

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
    return Clone(name, whole, split_of(name, dev_share))


def split_of(name: str, dev_share: float) -> str:
    return "dev" if zlib.crc32(name.encode()) / 2**32 < dev_share else "train"


def find_clone(clones: Path, name: str) -> Path:
    """Find `owner/name` in a folder of clones, with or without a folder for each owner."""
    for candidate in (name, f"{name}.git", name.rpartition("/")[2]):
        if (clones / candidate).is_dir():
            return clones / candidate
    raise DiffloreError(f"no clone of {name}: expected it at {clones / name}")


def read_repositories(path: StrPath, clones: Path) -> list[Clone]:
    """Read a table with `repo`, and optionally `split` and `head`."""
    found = []
    for row in read_rows(path):
        name, split = row.required("repo"), row.text("split").strip().lower() or "train"
        if split not in SPLITS:
            raise row.error(f"split '{split}' is none of {', '.join(SPLITS)}")
        found.append(Clone(name, find_clone(clones, name), split, row.text("head").strip() or "HEAD"))
    return found


def commit_id(row: Row) -> str:
    id_ = (row.text("sha").strip() or row.required("id" if "id" in row.fields else "sha")).lower()
    if not COMMIT_ID.fullmatch(id_):
        raise row.error(f"'{id_}' is not a whole commit id")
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
