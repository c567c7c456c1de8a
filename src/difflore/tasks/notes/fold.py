"""Omit what is no news, as far as messages and paths tell. No diff is read here."""

from collections.abc import Sequence

from difflore.config import load_config
from difflore.conventions import parse_prefix
from difflore.diffs.roles import role_of
from difflore.sources.git import Repository
from difflore.sources.git_diffs import changed_paths
from difflore.sources.targets import path_matcher
from difflore.tasks.notes.chores import is_back_merge, is_fix_up, is_release_chore, names_version
from difflore.tasks.notes.declared import breaking_note
from difflore.tasks.notes.item import Item, standing
from difflore.tasks.notes.release import Reason


def read_paths(repo: Repository, items: list[Item], include_paths: Sequence[str]) -> None:
    """Give each item the roles of its files, and omit those that touch none of `include_paths`."""
    included = path_matcher(tuple(map(_from_the_top, include_paths)), "include-path")
    ignored = path_matcher(load_config(repo.path).ignore, "ignore")
    items = [item for item in standing(items) if item.change.kind != "sync"]
    paths = changed_paths(repo, list(dict.fromkeys(id_ for item in items for id_ in _diffed(item))))
    for item in items:
        touched = [path for id_ in _diffed(item) for path in paths[id_]]
        item.roles = frozenset(role_of(path) for path in touched if not ignored(path))
        if include_paths and not any(map(included, touched)):
            item.reason = "other paths"


def _diffed(item: Item) -> list[str]:
    """A merge's own diff holds its whole branch; a rebased pull request has one for each commit."""
    return [item.change.id] if item.change.commit_ids or not item.commits else [each.id for each in item.commits]


def _from_the_top(pattern: str) -> str:
    """In `.gitignore`, `core` would match at any depth."""
    pattern = pattern.replace("\\", "/").removeprefix("./").strip("/")
    return "*" if pattern in ("", ".") else pattern if pattern.startswith("*") else f"/{pattern}"


def fold_chores(items: list[Item], version: str | None) -> None:
    for item in standing(items):
        reason = _chore(item, version)
        item.reason = reason if reason == "merge" or (reason and breaking_note(item.change) is None) else None


def _chore(item: Item, version: str | None) -> Reason | None:
    merges_nothing = bool(item.change.commit_ids) and not item.commits
    if item.change.kind == "sync" or is_back_merge(item.title) or (merges_nothing and item.vague):
        return "merge"
    prefix = parse_prefix(item.change.title)
    news = prefix is not None and prefix.type in ("feat", "fix") and not any(map(str.isdecimal, item.title))
    if item.roles == {"changelog"} or (is_release_chore(item.title) and not news) or names_version(item.title, version):
        return "release chore"
    if item.direct and (is_fix_up(item.change.title) or is_fix_up(item.title)):
        return "fix-up"
    return None
