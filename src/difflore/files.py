"""Reading the files that users save, and writing files atomically."""

import json
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from difflore.errors import DiffloreError

StrPath = str | os.PathLike[str]

MAX_FILE_BYTES = 256 * 2**20


def read_text(path: StrPath, *, errors: str = "strict") -> str:
    """Return the text of a UTF-8, UTF-16 or UTF-32 file, with its line endings. `-` is stdin."""
    name = display_name(path)
    try:
        if os.fspath(path) == "-":
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
        else:
            with Path(path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise DiffloreError(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        return decode(data, errors)
    except OSError as error:
        raise DiffloreError(f"cannot read {name}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DiffloreError(f"{name} is not Unicode text (byte {error.start}); save it as UTF-8") from error


def decode(data: bytes, errors: str = "strict") -> str:
    return data.decode(json.detect_encoding(data), errors)


def display_name(path: StrPath) -> str:
    return "stdin" if os.fspath(path) == "-" else os.fspath(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block finishes."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        yield scratch
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
