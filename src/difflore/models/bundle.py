"""A model bundle: a folder of weights, with a manifest that says what they are and how they were made."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from difflore.errors import DiffloreError
from difflore.files import StrPath, read_text

FORMAT = 1
MANIFEST = "bundle.json"
SHIPPED = Path(__file__).with_name("weights")

_FIELDS = {"task": str, "input_version": int, "settings": dict, "checksums": dict}


@dataclass(frozen=True, slots=True)
class Bundle:
    folder: Path
    manifest: dict[str, Any]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise DiffloreError(f"{folder} is not a model bundle: it has no {MANIFEST}")
    try:
        manifest: dict[str, Any] = json.loads(read_text(folder / MANIFEST))
        if manifest["format"] != FORMAT:
            raise DiffloreError(f"{folder} is in bundle format {manifest['format']}; this difflore reads {FORMAT}")
        fields = {name: manifest[name] for name in _FIELDS}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DiffloreError(f"{folder / MANIFEST} is damaged") from error
    if not (all(isinstance(fields[name], kind) for name, kind in _FIELDS.items()) and fields["checksums"]):
        raise DiffloreError(f"{folder / MANIFEST} is damaged")
    return manifest


def open_bundle(path: StrPath | None, task: str, input_version: int) -> Bundle:
    """Open the bundle at `path`, or the shipped one for `task`, and check every file against the manifest."""
    folder = SHIPPED / task if path is None else Path(path)
    manifest = read_manifest(folder)
    if manifest["task"] != task:
        raise DiffloreError(f"{folder} holds a {manifest['task']}, not a {task}")
    if manifest["input_version"] != input_version:
        raise DiffloreError(
            f"{folder} reads input version {manifest['input_version']}, not {input_version}; retrain it"
        )
    for name, expected in manifest["checksums"].items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise DiffloreError(f"{folder / name} is missing or damaged")
    return Bundle(folder, manifest)
