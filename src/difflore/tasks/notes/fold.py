"""Omit what is no news, as far as messages and paths tell. No diff is read here."""

from collections.abc import Sequence

from difflore.config import load_config
from difflore.conventions import parse_prefix
from difflore.diffs.roles import role_of
from difflore.sources.git import Repository
from difflore.sources.git_diffs import changed_paths
from difflore.sources.targets import path_matcher
from difflore.tasks.notes.cache import Cache, digest
from difflore.tasks.notes.chores import is_back_merge, is_fix_up, is_release_chore, names_version
from difflore.tasks.notes.item import Item, standing
from difflore.tasks.notes.release import Reason
from difflore.tasks.notes.tags import Tag


def read_paths(repo: Repository, items: list[Item], include_paths: Sequence[str], cache: Cache) -> None:
    """Give each item the roles of its files, and omit those that touch none of `include_paths`."""
    ignore = load_config(repo.path).ignore
    included = path_matcher(tuple(map(_from_the_top, include_paths)), "include-path")
    ignored = path_matcher(ignore, "ignore")
    items = [item for item in standing(items) if item.change.kind != "sync"]
    context = digest("paths", ignore, include_paths)
    keys = {id_: f"{id_} {context}" for item in items for id_ in _diffed(item)}
    known = cache.get(keys.values())
    fresh = {
        keys[id_]: [any(map(included, paths)), *{role_of(path) for path in paths if not ignored(path)}]
        for id_, paths in changed_paths(repo, [id_ for id_, key in keys.items() if key not in known]).items()
    }
    cache.put(fresh)
    known |= fresh
    for item in items:
        found = [known[keys[id_]] for id_ in _diffed(item)]
        item.roles = frozenset(role for _, *roles in found for role in roles)
        if include_paths and not any(inside for inside, *_ in found):
            item.reason = "other paths"


def _diffed(item: Item) -> list[str]:
    """A merge's own diff holds its whole branch; a rebased pull request has one for each commit."""
    return [item.change.id] if item.change.commit_ids or not item.commits else [each.id for each in item.commits]


def _from_the_top(pattern: str) -> str:
    """In `.gitignore`, `core` would match at any depth."""
    pattern = pattern.replace("\\", "/").removeprefix("./").strip("/")
    return "*" if pattern in ("", ".") else pattern if pattern.startswith("*") else f"/{pattern}"


def fold_chores(items: list[Item], tag: Tag | None) -> None:
    for item in standing(items):
        reason = _chore(item, tag)
        # A security fix is often slipped into the release commit. Its tests give it away.
        if reason == "release chore" and {"source", "test"} <= item.roles:
            reason, item.vague = None, True
        item.reason = reason if reason == "merge" or (reason and item.breaking_note is None) else None


def _declared_news(item: Item) -> bool:
    """In "fix: update the version", the author says that it is no routine."""
    prefix = parse_prefix(item.change.title)
    return prefix is not None and prefix.type in ("feat", "fix") and not any(map(str.isdecimal, item.title))


def _chore(item: Item, tag: Tag | None) -> Reason | None:
    merges_nothing = bool(item.change.commit_ids) and not item.commits
    if item.change.kind == "sync" or is_back_merge(item.title) or (merges_nothing and item.vague):
        return "merge"
    if item.roles == {"changelog"} or (
        tag and names_version(item.title, tag.name, tagged=tag.commit == item.change.id)
    ):
        return "release chore"
    if is_release_chore(item.title) and not _declared_news(item):
        return "release chore"
    if item.direct and (is_fix_up(item.change.title) or is_fix_up(item.title)):
        return "fix-up"
    return None
