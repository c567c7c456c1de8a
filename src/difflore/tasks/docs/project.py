"""A project at one revision: its pages, its code, and their text on demand."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Literal

from difflore.config import load_config
from difflore.diffs.languages import extension_of, language_of
from difflore.diffs.roles import role_of
from difflore.sources.git import Repository
from difflore.sources.snapshot import list_files, read_blobs
from difflore.sources.targets import path_matcher
from difflore.tasks.docs.history_text import is_history_page
from difflore.tasks.docs.markup import FORMATS
from difflore.tasks.docs.words import words_of

_CACHED_CHARACTERS = 64 * 2**20
_EMPTY_BLOBS = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # in SHA-1 and SHA-256
_NOT_OURS = re.compile(r"(?:^|/)(?:fixtures?|testdata|__\w+__|snapshots?|resources|templates?|licen[sc]es?)[/.]", re.I)


class Reader:
    """Reads one repository. Revisions share most of their blobs, so it remembers those it has seen."""

    def __init__(self, repo: Repository) -> None:
        config = load_config(repo.path)
        self.repo, self.settings = repo, config.docs
        self.ignored: Callable[[str], bool] = path_matcher(config.ignore, "ignore")
        self.skipped: Callable[[str], bool] = path_matcher(config.docs.skip, "docs.skip")
        self._texts: dict[str, str | None] = {}
        self._size = 0

    def texts(self, blobs: Iterable[str]) -> Iterator[tuple[str, str | None]]:
        unread = []
        for blob in blobs:
            if blob in self._texts:
                yield blob, self._texts[blob]
            else:
                unread.append(blob)
        for blob, text in read_blobs(self.repo, unread):
            if self._size > _CACHED_CHARACTERS:
                self._texts, self._size = {}, 0
            self._texts[blob] = text
            self._size += len(text or "")
            yield blob, text


class Project:
    """The files of a commit, or with None of the index.

    `missing` collects those that the clone lacks, and `unread` the pages that are binary or too large.
    """

    def __init__(self, reader: Reader, commit: str | None) -> None:
        self.reader, self.commit = reader, commit
        self.missing: set[str] = set()
        self.unread: list[str] = []

    @cached_property
    def files(self) -> dict[str, str]:
        return list_files(self.reader.repo, self.commit)

    @cached_property
    def pages(self) -> dict[str, str]:
        """The text of each page that describes the project as it is, by path."""
        paths = (path for path in self.files if _part(path) == "page" and not self.reader.skipped(path))
        pages = dict(sorted(self.read(paths)))
        self.unread = [path for path, text in pages.items() if not (text or self.files[path].startswith(_EMPTY_BLOBS))]
        return pages

    @cached_property
    def pages_by_word(self) -> dict[bytes, list[str]]:
        index = defaultdict(list)
        for page, text in self.pages.items():
            for word in set(words_of(text)):
                index[word].append(page)
        return dict(index)

    def pages_holding(self, name: str) -> list[str]:
        """The pages that hold `name`, and each of its words whole."""
        rarest, *others = sorted((self.pages_by_word.get(word, []) for word in words_of(name)), key=len) or [
            list(self.pages)
        ]
        shared = set(rarest).intersection(*others) if rarest else set()
        return [page for page in rarest if page in shared and name in self.pages[page]]

    @cached_property
    def code(self) -> list[str]:
        """The files in which a name can live."""
        return [path for path in self.files if _part(path) == "code"]

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Yield paths with their text, in any order, leaving out those that are absent or ignored."""
        by_blob: dict[str, list[str]] = {}
        for path in paths:
            if (blob := self.files.get(path)) and not self.reader.ignored(path):
                by_blob.setdefault(blob, []).append(path)
        for blob, text in self.reader.texts(by_blob):
            if text is None:
                self.missing.update(by_blob[blob])
            else:
                yield from ((path, text) for path in by_blob[blob])


@lru_cache(maxsize=65536)
def _part(path: str) -> Literal["page", "code", ""]:
    role = role_of(path)
    if extension_of(path) in FORMATS:
        return "page" if role in ("docs", "ci") and not is_history_page(path) and not _NOT_OURS.search(path) else ""
    if role == "docs":
        return "code" if language_of(path).definitions else ""
    return "" if role in ("changelog", "lock", "asset") else "code"
