"""Warnings for requests that can be answered, but likely not as they were meant."""

from collections.abc import Iterator, Sequence

from difflore.tasks.notes.release import Release
from difflore.tasks.notes.tags import by_family
from difflore.tasks.notes.timeline import Timeline
from difflore.tasks.notes.versions import parse_version


def surprises(releases: list[Release], timeline: Timeline, pattern: str | None, paths: Sequence[str]) -> Iterator[str]:
    """`releases` are newest first, and at least one."""
    if not timeline.tags and not releases[-1].previous:
        cause = f"no tag matches '{pattern}'" if pattern else "no tag names a version"
        remedy = "name their tags with --tag-pattern" if timeline.all_tags and not pattern else "run git fetch --tags"
        yield f"{cause}, so all the history is unreleased; if there were releases, {remedy}"
    if not (pattern or timeline.family):
        yield from _guessed_package(timeline)
    touched = any(each.entries or {o.reason for o in each.omitted} - {"other paths", "merge"} for each in releases)
    if paths and not touched:
        yield f"no change here touches {', '.join(paths)}; paths start at the top of the repository"
    newest, oldest = releases[0], releases[-1]
    mine, before = parse_version(newest.version or ""), parse_version(newest.previous or "")
    if not newest.tagged and mine and before and mine.family == before.family and mine.order < before.order:
        yield f"{newest.version} is lower than the last release, {newest.previous}"
    mine, before = parse_version(oldest.version or ""), parse_version(oldest.previous or "")
    if mine and before and before.prerelease and not mine.prerelease:
        yield (
            f"{oldest.version} leaves out what the pre-release {oldest.previous} held; "
            "to fold that in, give a --tag-pattern that matches only final releases"
        )


def _guessed_package(timeline: Timeline) -> Iterator[str]:
    taken = by_family(timeline.tags.values())
    families = by_family(tag for tag in timeline.all_tags if tag.commit in timeline.parents)
    if taken and "" not in families and (others := families.keys() - taken.keys()):
        mine, other = taken[next(reversed(taken))][-1].name, families[min(others)][-1].name
        yield f"tags like {mine} count as releases, not {other}; pick a package with --include-path or --tag-pattern"
