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
        try:
            yield from list(_read_batch(repo, batch))
        except GitError:  # git stops at the first blob that a partial clone was only promised
            texts = dict(_read_batch(repo, repo.present(batch)))
            yield from ((id_, texts.get(id_)) for id_ in batch)


def _read_batch(repo: Repository, ids: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    with repo.stream("cat-file", "--batch", "--buffer", feed=ids) as output:
        raw = cast("BinaryIO", output.buffer)
        while header := raw.readline().decode().split():
            if header[1] != "blob":
                yield header[0], None
                continue
            data = raw.read(int(header[2]) + 1)[:-1]
            text = decode(data, "replace") if len(data) <= MAX_BLOB_BYTES else ""
            yield header[0], "" if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")
