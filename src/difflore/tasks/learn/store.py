"""The file of learned labels. It arrives with a clone, so all of it is checked before use."""

import json
import re
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from difflore.errors import DiffloreError
from difflore.files import read_text, write_text
from difflore.models.labeller import Labeller
from difflore.models.labeller_fit import DECIMALS, WEIGHTS_KEPT
from difflore.models.labeller_input import INPUT_VERSION
from difflore.schema import build
from difflore.tasks.learn.own_labels import OwnLabels, Source

FORMAT = 1
MAX_BYTES = 2**21
MAX_LABELS = 100
MAX_NAME = 255

_WEIGHT = re.compile(r"[0-9a-f]{6}[+-][0-9]{1,6}")
_NOT_IN_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def is_name(name: str) -> bool:
    return 0 < len(name) <= MAX_NAME and not _NOT_IN_NAME.search(name)


@dataclass(frozen=True, slots=True)
class _Entry:
    """`companions` are the labels that are not its rivals. A weight is a feature's hash and signed thousandths."""

    name: str
    on: bool
    apply: bool
    floor: float
    companions: tuple[str, ...]
    weights: str

    def __post_init__(self) -> None:
        if not is_name(self.name):
            raise ValueError(f"name must be one line of 1 to {MAX_NAME} characters")
        if self.floor > 1:
            raise ValueError("floor must be from 0 to 1")
        if len(words := self.weights.split()) > WEIGHTS_KEPT or not all(map(_WEIGHT.fullmatch, words)):
            raise ValueError("weights are damaged")


@dataclass(frozen=True, slots=True)
class _File:
    format: int
    input_version: int
    source: Source
    labels: tuple[_Entry, ...]

    def __post_init__(self) -> None:
        if not 0 < len({each.name for each in self.labels}) == len(self.labels) <= MAX_LABELS:
            raise ValueError(f"labels must have 1 to {MAX_LABELS} different names")


def write_labels(path: Path, own: OwnLabels) -> None:
    model, entries = own.labeller, []
    for name, column, rivals, floor in zip(model.names, model.weights.T, model.rivals, model.floors, strict=True):
        kept = zip(model.hashes[column != 0].tolist(), column[column != 0].tolist(), strict=True)
        weights = " ".join(f"{hash_:06x}{round(weight * 10**DECIMALS):+}" for hash_, weight in kept)
        companions = (other for other, rival in zip(model.names, rivals, strict=True) if not rival and other != name)
        entries.append(_Entry(name, name in own.on, name in own.applied, floor, tuple(companions), weights))
    content = asdict(_File(FORMAT, INPUT_VERSION, own.source, tuple(entries)))
    try:
        write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")
    except OSError as error:
        raise DiffloreError(f"cannot write {path}: {error.strerror}") from error


def read_labels(path: Path) -> OwnLabels:
    """Return the labels as the file holds them now. Only new text is parsed."""
    try:
        return _labels_in(read_text(path, limit=MAX_BYTES), path)
    except DiffloreError as error:
        raise DiffloreError(f"{error}; run difflore learn again, or delete the file") from error


@lru_cache(maxsize=1)
def _labels_in(text: str, path: Path) -> OwnLabels:
    file = _parse(text, path)
    names = [each.name for each in file.labels]
    columns = [{int(word[:6], 16): int(word[6:]) for word in each.weights.split()} for each in file.labels]
    hashes = np.array(sorted(set().union(*columns)), np.uint32)
    weights = np.zeros((len(hashes), len(names)))
    for index, column in enumerate(columns):
        weights[np.searchsorted(hashes, list(column)), index] = list(column.values())
    rivals = np.array([[name != each.name and name not in each.companions for name in names] for each in file.labels])
    labeller = Labeller(names, hashes, weights / 10**DECIMALS, rivals, [each.floor for each in file.labels])
    on = frozenset(each.name for each in file.labels if each.on)
    return OwnLabels(file.source, labeller, on, on & {each.name for each in file.labels if each.apply})


def _parse(text: str, path: Path) -> _File:
    try:
        content = json.loads(text)
        versions = content["format"], content["input_version"]
    except (ValueError, RecursionError, KeyError, TypeError) as error:
        where = f" (line {error.lineno}: {error.msg})" if isinstance(error, json.JSONDecodeError) else ""
        raise DiffloreError(f"{path} is not a file of learned labels{where}") from error
    if versions != (FORMAT, INPUT_VERSION):
        raise DiffloreError(f"{path} was written by another version of difflore")
    return build(_File, content, path)
