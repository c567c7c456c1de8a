"""What a user names on the command line, to changes."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from difflore.change import Change
from difflore.config import load_config
from difflore.errors import DiffloreError
from difflore.files import StrPath
from difflore.sources import history
from difflore.sources.git import Repository
from difflore.sources.ranges import find_range


@dataclass(frozen=True, slots=True)
class Records:
    """A target: a JSON Lines file of changes, or `-` for stdin."""

    path: StrPath


@dataclass(frozen=True, slots=True)
class Staged:
    """A target: what `git commit` would commit."""


STAGED = Staged()

Target = StrPath | Change | Records | Staged


def read_targets(targets: Iterable[Target], repo: Repository) -> Iterator[Change]:
    """Return the changes of each target in turn. A wrong target is an error before any change is returned."""
    sources = [_open(target, repo) for target in targets]
    return without_ignored(_read(sources, repo), repo)


def is_url(target: Target) -> bool:
    return isinstance(target, str) and bool(re.match(r"\s*[A-Za-z][\w+]+://", target))


def without_ignored(changes: Iterable[Change], repo: Repository) -> Iterator[Change]:
    """Drop the files that the repository's settings ignore."""
    patterns = load_config(repo.path).ignore
    if not patterns:
        return iter(changes)
    ignored = path_matcher(patterns, "ignore")
    return (replace(each, files=tuple(file for file in each.files if not ignored(file.path))) for each in changes)


def path_matcher(patterns: tuple[str, ...], setting: str) -> Callable[[str], bool]:
    """Return a test of paths against a setting's patterns, which are written as in `.gitignore`."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise DiffloreError(f"the '{setting}' setting has a bad pattern: {error}") from error


def _read(sources: list[str | Iterable[Change]], repo: Repository) -> Iterator[Change]:
    for are_commits, run in groupby(sources, lambda source: isinstance(source, str)):
        if are_commits:  # commits in a row share one git process
            yield from history.read_commits(repo, list(map(str, run)))
        else:
            yield from (change for source in run for change in source if isinstance(change, Change))


def _open(target: Target, repo: Repository) -> str | Iterable[Change]:
    """Return a commit id, or the target's changes."""
    if isinstance(target, Change):
        return [target]
    if isinstance(target, Staged):
        return [history.read_staged(repo)]
    if isinstance(target, Records):
        from difflore.sources.records import read_records

        return list(read_records(_beside(repo, target.path)))
    if not isinstance(target, str) or target == "-":
        return _read_patches(_beside(repo, target))
    if is_url(target):
        return _read_pull(target)
    if commit := repo.find(target):
        return commit
    path = _beside(repo, target)
    if os.path.isdir(path):  # noqa: PTH112 (unlike pathlib, never raises on an impossible name)
        raise DiffloreError(f"'{target}' is a folder, not a revision or a patch; to read a repository there, use -C")
    if os.path.exists(path) or target.endswith((".patch", ".diff")):  # noqa: PTH110
        return _read_patches(path)
    if re.fullmatch(r"-\d+", target):
        raise DiffloreError(f"unknown revision '{target}'; for the last commits, name HEAD~{target[1:]}..HEAD")
    if re.fullmatch(r"[#!]\d+", target):
        raise DiffloreError(
            f"unknown revision '{target}'; for a pull request, name its URL, its merge or BASE...BRANCH"
        )
    span = find_range(target, repo)
    return span.read(repo) if span else repo.resolve(target)


def _read_patches(path: StrPath) -> list[Change]:
    from difflore.sources.patch_files import read_patch_file

    return read_patch_file(path)


def _read_pull(url: str) -> list[Change]:
    from difflore.sources.forges import open_pull

    forge, number = open_pull(url)
    with forge:
        return [forge.change(forge.pull(number))]


def pull_range(url: str, repo: Repository) -> str:
    """Return a pull request as `BASE...HEAD`, for work that needs its commits in the clone."""
    from difflore.sources.forges import open_pull

    forge, number = open_pull(url)
    with forge:
        pull = forge.pull(number)
    if not all(re.fullmatch(r"[0-9a-f]{7,64}", end) and repo.find(end) for end in (pull.base, pull.head)):
        fetch = shlex.join(["git", "fetch", forge.url, f"refs/heads/{pull.base_branch}", forge.head_ref(pull)])
        raise DiffloreError(f"this needs a clone with the commits of {pull.url}; in one, run {fetch}")
    return f"{pull.base}...{pull.head}"


def _beside(repo: Repository, path: StrPath) -> StrPath:
    """As with `git -C`, a relative path starts at the repository's folder."""
    return path if path == "-" or repo.path == Path() else repo.path / path
