"""Versions in tag names: reading, ordering and raising them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from difflore.tasks.notes.release import Entry, Level

FIRST_VERSION = "0.1.0"

_LEVELS: tuple[Level, ...] = ("major", "minor", "patch")
_YEARS = range(1990, 2100)
_TAG = re.compile(
    r"(?P<prefix>.*?)(?P<numbers>\d{1,18}(?:(?:\.\d{1,18})+|(?:_\d{1,18})+)|(?<=^[vV])\d{1,18})(?P<rest>.*)"
)
# The digits in `oauth2_1.4.0` and `py3.11-1.0.0` are part of the package's name.
_NUMBERED_NAME = re.compile(
    r"(?P<prefix>\D*[a-uw-z]\d{1,9}(?:\.\d{1,9})?[-_@/]v?)(?P<numbers>\d{1,18}(?:\.\d{1,18}){2,})(?P<rest>.*)"
)
_EARLY = re.compile(r"-|[._]?(?:a|b|c|m|rc|alpha|beta|pre|dev)", re.IGNORECASE)


@dataclass(frozen=True)
class Version:
    """`pkg-v1.2.0-rc.1` has the prefix `pkg-v`, three numbers and the rest `-rc.1`."""

    prefix: str
    numbers: tuple[int, ...]
    rest: str

    @cached_property
    def family(self) -> str:
        """What the tags of one package share; empty for `1.2` and `v1.2`."""
        return re.sub(r"v\.?$", "", self.prefix.lower())

    @property
    def dated(self) -> bool:
        return self.numbers[0] in _YEARS

    @property
    def prerelease(self) -> bool:
        return bool(_EARLY.match(self.rest))

    @cached_property
    def order(self) -> tuple[tuple[int, ...], bool, str]:
        padded_rest = re.sub(r"\d+", lambda digits: digits[0].zfill(18), self.rest.lower())
        return (*self.numbers, 0, 0, 0)[:4], not self.prerelease, padded_rest


@lru_cache(maxsize=16384)
def parse_version(tag: str) -> Version | None:
    match = _NUMBERED_NAME.fullmatch(tag) or _TAG.fullmatch(tag)
    return match and Version(match["prefix"], tuple(map(int, re.split("[._]", match["numbers"]))), match["rest"])


def level_of(entries: Iterable[Entry]) -> Level | None:
    places = (0 if each.breaking else 1 if each.category == "new-features" else 2 for each in entries)
    return (*_LEVELS, None)[min(places, default=3)]


def next_version(previous: str | None, level: Level | None) -> str | None:
    """Return the version after `previous` by SemVer, spelled as it is; None if it holds no version, or a date.

    Before 1.0.0 a breaking change raises the minor number: declaring stability is the maintainer's call.
    """
    if previous is None:
        return FIRST_VERSION
    version = parse_version(previous)
    if version is None:
        return None
    if level is None:
        return previous
    if version.dated:
        return None
    place = _LEVELS.index(level)
    numbers = [*version.numbers, 0, 0][:3]
    if numbers[0] == 0:
        place = max(place, 1)
    # 2.0.0-rc.1 already made room for any change, and 2.1.0-rc.1 for a feature.
    if not version.prerelease or any(numbers[place + 1 :]):
        numbers = [*numbers[:place], numbers[place] + 1, 0, 0][:3]
    separator = "_" if previous.startswith(f"{version.prefix}{version.numbers[0]}_") else "."
    return version.prefix + separator.join(map(str, numbers))
