"""Writing a bundle: whole or not at all, by one run at a time, and never over files that are not a bundle's."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from difflore.errors import DiffloreError
from difflore.files import write_text
from difflore.models.bundle import FORMAT, MANIFEST, checksum, read_manifest

CARD = "README.md"

_FILE_MANAGERS_OWN = (".DS_Store", "Thumbs.db", "desktop.ini")


def seal(folder: Path, manifest: dict[str, Any]) -> None:
    """Write the manifest, with a checksum for every file of weights."""
    checksums = {name: checksum(folder / name) for name in _weights_in(folder)}
    write_text(folder / MANIFEST, json.dumps({"format": FORMAT, **manifest, "checksums": checksums}, indent=1) + "\n")


@contextmanager
def new_bundle(output: Path) -> Iterator[Path]:
    """Yield an empty folder that replaces the bundle at `output` once the block finishes."""
    target = output.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    folder, previous, lock = (target.parent / f".{target.name}.{suffix}" for suffix in ("new", "old", "lock"))
    with _alone(lock, output):
        if previous.exists() and not target.exists():  # a run was killed between the two renames
            previous.rename(target)
        _check_replaceable(output)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
            _check_replaceable(output)
            if target.exists():
                shutil.rmtree(previous, ignore_errors=True)
                target.rename(previous)
            folder.rename(target)
            shutil.rmtree(previous, ignore_errors=True)
        except Exception as error:
            # Libraries written in Rust report a full disk in exceptions of their own, or in a bare one.
            if "(os error " in str(error):
                raise DiffloreError(f"cannot write {output}: {error}") from error
            raise
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _alone(lock: Path, output: Path) -> Iterator[None]:
    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout:
        raise DiffloreError(f"another run is training into {output}") from None
    with held:
        yield


def _weights_in(folder: Path) -> list[str]:
    others = (MANIFEST, CARD, *_FILE_MANAGERS_OWN)
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name not in others)
    return [path.relative_to(folder).as_posix() for path in files]


def _check_replaceable(output: Path) -> None:
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    try:
        own = read_manifest(output)["checksums"]
    except DiffloreError:
        raise DiffloreError(f"{output} exists and is not a model bundle; name a new folder") from None
    if other := next((name for name in _weights_in(output) if name not in own), None):
        raise DiffloreError(f"replacing the bundle would delete {output / other}; move it, or name a new folder")
