"""Reading the files that users save, and writing files atomically."""

import json
import os
import re
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from operator import itemgetter
from pathlib import Path

from difflore.errors import DiffloreError

StrPath = str | os.PathLike[str]

MAX_FILE_BYTES = 256 * 2**20

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_NO_BYTE = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")  # the surrogates that stand for no escaped byte
_MAX_STEM = 50  # with its suffix, within the 255 bytes that a name may have
_ABANDONED_SECONDS = 24 * 3600


def read_text(path: StrPath, *, errors: str = "strict", limit: int = MAX_FILE_BYTES) -> str:
    """Return the text of a UTF-8, UTF-16 or UTF-32 file, with its line endings. `-` is stdin."""
    name = display_name(path)
    try:
        if os.fspath(path) == "-":
            data = sys.stdin.buffer.read(limit + 1) if sys.stdin else b""
        else:
            with Path(path).open("rb") as file:
                data = file.read(limit + 1)
        if len(data) > limit:
            raise DiffloreError(f"{name} is over the limit of {limit >> 20} MiB")
        return decode(data, errors)
    except OSError as error:
        raise DiffloreError(f"cannot read {name}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DiffloreError(f"{name} is not Unicode text (byte {error.start}); save it as UTF-8") from error


def decode(data: bytes, errors: str = "strict") -> str:
    return data.decode(json.detect_encoding(data), errors)


def as_typed(argument: str) -> str:
    """Decode the UTF-8 that Python leaves undecoded in arguments and paths under an ASCII locale."""
    return _NO_BYTE.sub("?", argument).encode(errors="surrogateescape").decode(errors="replace")


def display_name(path: StrPath) -> str:
    return "stdin" if os.fspath(path) == "-" else os.fspath(path)


def lines_of(text: str) -> Iterator[str]:
    """Yield lines with their endings (LF, CRLF or CR). Unlike `splitlines` and `StringIO`, this holds no copy."""
    return map(itemgetter(0), _LINE.finditer(text))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block finishes and its bytes reach the disk.

    An OSError names `path`, never the scratch file.
    """
    if path.is_char_device() or path.is_fifo():  # /dev/stdout and its like are written to, not replaced
        yield path
        return
    real = Path(os.path.realpath(path))
    real.parent.mkdir(parents=True, exist_ok=True)
    stem = f".{real.name[:_MAX_STEM]}."
    scratch = real.with_name(f"{stem}{os.getpid()}-{threading.get_ident()}.tmp")
    _remove_abandoned(real.parent, stem)
    try:
        yield scratch
        _sync(scratch, os.O_RDWR)
        if real.exists():
            shutil.copymode(real, scratch)
        scratch.replace(real)
        with suppress(OSError):  # Windows and some network file systems cannot sync a folder
            _sync(real.parent, os.O_RDONLY)
    except OSError as error:
        if error.errno and str(error.filename or scratch) == str(scratch):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove_abandoned(folder: Path, stem: str) -> None:
    """Remove the scratch files that killed writers of the same file left behind."""
    scratch_name = re.compile(rf"{re.escape(stem)}(\d{{1,9}})-\d+\.tmp")
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            match = scratch_name.fullmatch(entry.name)
            if match and (_has_ended(int(match[1])) or time.time() - entry.stat().st_mtime > _ABANDONED_SECONDS):
                Path(entry).unlink(missing_ok=True)


def _has_ended(pid: int) -> bool:
    if sys.platform == "win32":  # there, signal 0 is Ctrl-C, so only a file's age tells
        return False
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
