"""Packages' whole names. An account splits `@eslint/js` into words, and any one of them names another package."""

import re
from collections.abc import Iterator, Sequence

from difflore.diffs.edits import NOISE, FileEdits
from difflore.diffs.symbols import split_words

_MANIFESTS = ("build", "ci", "config")
_CLAIM = re.compile(
    r"(?:^| and )(?P<verb>bump|update|upgrade|downgrade|pin|require|add|remove|drop) (?P<name>.+?)"
    r"(?=(?: to)? v?(?P<version>\d\S*)| (?:to|from|in|and) | dependenc|$)"
)
_VERSION = re.compile(r"(?<![\w./-])v?\d+\.\d|(?<=@)v\d|(?<=[\^~])\d")
_NAME = re.compile(r"(?:https?://)?@?[A-Za-z][\w-]*(?:[./][\w-]+)*")
_KEYS = frozenset({"version", "from", "exact", "rev", "tag", "ref"})


def with_whole_names(subject: str, edits: Sequence[FileEdits]) -> str:
    """Turn "bump js to 9.1.0" into "bump @eslint/js to 9.1.0", where that is what the changed line calls it."""
    manifests = [each for each in edits if each.role in _MANIFESTS]
    only_manifests = all(each.role in _MANIFESTS or each.role in NOISE for each in edits)

    def mend(claim: re.Match[str]) -> str:
        if not (claim["version"] or only_manifests):  # "add test to cache.py" is not about @playwright/test
            return claim[0]
        sides = [each.old if claim["verb"] in ("remove", "drop") else each.new for each in manifests]
        lines = [line for side in sides for line in side.code if (claim["version"] or "") in line]
        return claim[0].removesuffix(claim["name"]) + _whole(claim["name"], list(dict.fromkeys(_packages(lines))))

    return _CLAIM.sub(mend, subject)


def _packages(lines: Sequence[str]) -> Iterator[str]:
    """The last name before each line's version."""
    for line in lines:
        if version := _VERSION.search(line):
            names = [name for name in _NAME.findall(line, 0, version.start()) if name.lower() not in _KEYS]
            yield from (name for name in names[-1:] if not name.lower().endswith("version"))


def _whole(name: str, packages: Sequence[str]) -> str:
    """A name that several packages start with, as `@babel`, stands for the family."""
    words = split_words(name)
    holders = [each for each in packages if re.search("[./]", each) and set(words) <= set(split_words(each))]
    ending = [each for each in holders if split_words(each)[-1:] == words[-1:]]
    if not words or name in packages or not (ending or len(holders) == 1):
        return name
    whole = min(ending or holders, key=len)
    return whole.rpartition("/")[2].removesuffix(".git") if "://" in whole else whole
