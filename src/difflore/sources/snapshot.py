"""The files of a commit or of the index, read from git and never from the work tree."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO, cast

from difflore.errors import GitError
from difflore.files import decode
from difflore.sources.git import Repository

MAX_BLOB_BYTES = 4 * 2**20

_BATCH = 1024


def list_files(repo: Repository, commit: str | None) -> dict[str, str]:
    """Map each path in a commit, or with None the index, to its blob. Links and submodules map to ""."""
    if commit is None:
        listing, column = repo.run("ls-files", "--stage", "--full-name", "-z", "--", ":/"), 1
    else:
        listing, column = repo.run("ls-tree", "-r", "--full-tree", "-z", commit), 2
    entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
    return {path: facts.split()[column] if facts.startswith("100") else "" for facts, _, path in entries}


def read_blobs(repo: Repository, ids: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """Yield each blob's id and text: "" if it is binary or over the limit, None if the clone lacks it."""
    remaining = iter(ids)
    while batch := list(islice(remaining, _BATCH)):
        done = 0
        try:
            for blob in _read_batch(repo, batch):
                done += 1
                yield blob
        except GitError:  # git stops at the first blob that a partial clone was only promised
            present = repo.present(batch[done:])
            blobs = _read_batch(repo, [id_ for id_ in batch[done:] if id_ in present])
            yield from (next(blobs) if id_ in present else (id_, None) for id_ in batch[done:])


def _read_batch(repo: Repository, ids: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    with repo.stream("cat-file", "--batch", "--buffer", feed=ids) as output:
        raw = cast("BinaryIO", output.buffer)
        while header := raw.readline().decode().split():
            if header[1] != "blob":
                yield header[0], None
                continue
            size, data = int(header[2]), b""
            for start in range(0, size, MAX_BLOB_BYTES):  # a larger blob passes through a piece at a time
                data = raw.read(min(size - start, MAX_BLOB_BYTES))
            if raw.read(1) != b"\n":
                raise GitError(f"git stopped in the middle of the blob {header[0]}")
            text = decode(data, "replace") if size <= MAX_BLOB_BYTES else ""
            yield header[0], "" if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")
