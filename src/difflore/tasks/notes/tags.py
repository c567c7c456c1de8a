"""A repository's tags."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from difflore.errors import UsageError
from difflore.sources.git import Repository
from difflore.tasks.notes.versions import parse_version

_FORMAT = "--format=%(objectname) %(*objectname) %(*objecttype) %(creatordate:short) %(refname:strip=2)"


@dataclass(frozen=True, slots=True)
class Tag:
    name: str
    commit: str
    date: str


def read_tags(repo: Repository) -> list[Tag]:
    tags = []
    for line in filter(None, repo.run("for-each-ref", _FORMAT, "refs/tags").split("\n")):
        target, peeled, kind, date, name = line.split(" ", 4)
        # Older versions of git peel a tag of a tag only once.
        tags.append(Tag(name, (repo.find(target) or "") if kind == "tag" else peeled or target, date))
    return tags


def matching(tags: Iterable[Tag], pattern: str) -> list[Tag]:
    try:
        matches = re.compile(pattern).search
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"the tag pattern is not a regular expression: {error}") from error
    return [tag for tag in tags if matches(tag.name)]


def by_family(tags: Iterable[Tag]) -> dict[str, list[Tag]]:
    """The tags that name a version, by what comes before it: as a rule, their package."""
    families: dict[str, list[Tag]] = {}
    for tag in tags:
        if version := parse_version(tag.name):
            families.setdefault(version.family, []).append(tag)
    return families


def family_meant(tags: Iterable[Tag], hints: Iterable[str]) -> str:
    """The family of the first hint that names one: `core-v1.2.0` and `packages/core` both mean `core-`."""
    families = by_family(tags)
    for hint in filter(None, hints):
        if (version := parse_version(hint)) and version.family in families:
            return version.family
        if namesakes := [each for each in families if each and _last_name(each) == _last_name(hint)]:
            return max(namesakes, key=lambda each: len(families[each]))
    return ""


def _last_name(path: str) -> str:
    return re.split(r"[/\\]", path.lower().rstrip("/\\*@-_."))[-1]


def existing_tag(repo: Repository, name: str) -> str | None:
    """The tag of that name, or of the same version with or without its `v`."""
    other = re.sub(r"^(v?)(?=\d)", lambda match: "" if match[1] else "v", name)
    return next((each for each in dict.fromkeys((name, other)) if repo.find(f"refs/tags/{each}")), None)
