"""What the thesis's models read of a change, in training and in use. Type prefixes are the answer, so they go."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from difflore.change import Change, FileDiff
from difflore.conventions import strip_prefix
from difflore.training.thesis.recipe import InputName

INPUT_VERSION = 1

_MAX_COMMITS = 100
_MAX_FILES = 8
_MAX_CHARACTERS = 8000  # far more than 512 tokens
_EXTENSIONS = {
    "Python": "py",
    "C and C++": "c cpp cc h o",
    "C#": "cs",
    "Java": "java",
    "JavaScript": "js ts",
    "PHP": "phtml php*",
    "Ruby": "rb",
    "Go": "go",
    "Swift": "swift",
    "web": "html htm xml xlf css scss sass less",
    "other": "json yaml yml md rst txt sh sql",
}
_PATTERNS = [pattern for patterns in _EXTENSIONS.values() for pattern in patterns.split()]
_NOT_LANGUAGE = re.compile(r"https?://\S+|</?[a-z][^<>]*>|(?<!\w)@[\w-]+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b")
_WORD = re.compile(r"[^\W\d_]+")


def clean_title(change: Change) -> str:
    """The title's words in lower case, without links, mentions, ids, numbers and markup."""
    return " ".join(_WORD.findall(_NOT_LANGUAGE.sub(" ", _unprefixed(change.title).lower())))


def texts_of(change: Change, name: InputName) -> list[str]:
    """One text, or for `files` one a file. A change with nothing to read gives one empty text."""
    if name == "title":
        texts = [_unprefixed(change.title)]
    elif name == "text":
        parts = (change.title, change.body, *change.commits[:_MAX_COMMITS])
        texts = ["\n".join(_unprefixed(part) for part in parts if part)]
    elif name == "diff":
        texts = ["\n".join(_distilled(change))]
    else:
        texts = list(islice(_distilled(change), _MAX_FILES)) or [""]
    return [text[:_MAX_CHARACTERS] for text in texts]


def _unprefixed(text: str) -> str:
    return "\n".join(map(strip_prefix, text[:_MAX_CHARACTERS].splitlines()))


def _is_listed(file: FileDiff) -> bool:
    _, dot, extension = file.name.lower().rpartition(".")
    return bool(dot) and any(fnmatchcase(extension, pattern) for pattern in _PATTERNS)


def _distilled(change: Change) -> Iterator[str]:
    for file in filter(_is_listed, change.files):
        yield "\n".join([file.path, *(line for hunk in file.hunks for line in hunk.lines if line[:1] in ("+", "-"))])
