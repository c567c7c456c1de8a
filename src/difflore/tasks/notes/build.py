"""From spans of history to releases: gather, fold, place, then arrange."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from difflore.config import load_config
from difflore.progress import Report
from difflore.sources.git import Commit, Repository
from difflore.tasks.annotations.corrections import correction_of, read_corrections
from difflore.tasks.notes import dependencies
from difflore.tasks.notes.cache import Cache, cache_path
from difflore.tasks.notes.chores import is_release_chore
from difflore.tasks.notes.copies import Copies
from difflore.tasks.notes.entries import entry_of, omit_minor
from difflore.tasks.notes.fold import fold_chores, read_paths
from difflore.tasks.notes.gather import gather
from difflore.tasks.notes.item import Item, standing
from difflore.tasks.notes.links import web_url
from difflore.tasks.notes.reading import NEWEST_READ, Reader, Reading
from difflore.tasks.notes.release import Entry, Omitted, Release
from difflore.tasks.notes.release_yml import load_layout
from difflore.tasks.notes.reverts import cancel_reverts
from difflore.tasks.notes.sections import Layout
from difflore.tasks.notes.timeline import Span, Timeline
from difflore.tasks.notes.versions import level_of

if TYPE_CHECKING:
    from difflore.tasks.annotations.choice import Choice

_MAX_RELEASED_READ = 3000


@dataclass(frozen=True, slots=True)
class Options:
    include_paths: tuple[str, ...]
    keep_minor: bool
    thorough: bool
    cache: bool
    forge: bool
    report: Report


def build_releases(repo: Repository, timeline: Timeline, spans: list[Span], options: Options) -> list[Release]:
    """`spans` and the result are newest first."""
    layout, url = load_layout(repo), web_url(repo)
    cache = Cache(cache_path(repo) if options.cache else None)
    folded, gaps = _fold(repo, timeline, spans, options, layout, cache)
    corrections = read_corrections(repo)
    _restore_corrected(folded, corrections)
    reader = Reader(repo, cache, options.report, thorough=options.thorough)
    readings = reader.place([item for items in folded for item in reversed(standing(items))], corrections)
    if options.forge:
        from difflore.tasks.notes.from_forge import by_labels

        readings = by_labels(readings, load_config(repo.path).labels)
    for items in () if options.keep_minor else folded:
        omit_minor(items, readings)
    drafts = reader.draft_titles([item for items in folded for item in standing(items) if item.vague])
    for item, title in drafts.items():
        item.reason = "release chore" if is_release_chore(title) and readings[item].source != "correction" else None
    return [
        _release(span, items, _entries(items, readings, drafts), layout, url, gaps + _warnings(items, readings, reader))
        for span, items in zip(spans, folded, strict=True)
    ]


def _fold(
    repo: Repository, timeline: Timeline, spans: list[Span], options: Options, layout: Layout, cache: Cache
) -> tuple[list[list[Item]], tuple[str, ...]]:
    """Return each span's changes, with a reason on those that need no diff or model to be left out, and warnings."""
    commits = {commit.id: commit for commit in repo.commits([id_ for span in spans for id_ in span.commits])}
    folded = [gather(span, commits, timeline.times) for span in spans]
    titles: dict[Item, str] = {}
    warnings: tuple[str, ...] = ()
    if options.forge:
        from difflore.tasks.notes import from_forge, pulls

        found, warnings = pulls.find_pulls(repo, folded, timeline.times, options.report)
        titles = from_forge.take_numbers([each for release in found for each in release])
    read_paths(repo, [item for items in folded for item in items], options.include_paths, cache)
    for items in folded:
        cancel_reverts(items)
    if titles:  # only now, as a revert quotes the title that the commit has
        from_forge.take_titles(titles, layout)
    copies = Copies(timeline, _released_meanwhile(repo, timeline, spans, commits))
    for span, items in reversed(list(zip(spans, folded, strict=True))):
        fold_chores(items, span.tag)
        copies.drop(items, span.head)
        for item in standing(items):
            if dependencies.is_bump(item) and item.breaking_note is None:
                excluded = layout.exclude.holds_author(item.change.author) or layout.exclude.holds_labels(item.labels)
                item.reason = "excluded" if excluded else "dependency"
    return folded, warnings


def _restore_corrected(folded: list[list[Item]], corrections: "Mapping[str, Choice]") -> None:
    """What someone corrected to a fix or a feature is news, whatever its title looks like."""
    for item in (item for items in folded for item in items):
        correction = correction_of(item.change, corrections)
        routine = item.reason in ("release chore", "dependency") or (item.reason == "fix-up" and item.direct)
        if routine and correction and correction.type in ("feat", "fix", "perf"):
            item.reason = None


def _released_meanwhile(
    repo: Repository, timeline: Timeline, spans: list[Span], commits: dict[str, Commit]
) -> list[Commit]:
    """The newest commits of earlier releases, if a merge may have brought in copies of them."""
    if len(commits) == len(timeline.parents) or not any(len(commit.parents) > 1 for commit in commits.values()):
        return []
    earlier = timeline.ancestors(spans[0].head, lambda commit: False)
    earlier = sorted((each for each in earlier if each not in commits), key=timeline.times.__getitem__)
    return repo.commits(earlier[-_MAX_RELEASED_READ:])


def _entries(items: list[Item], readings: dict[Item, Reading], drafts: dict[Item, str]) -> list[Entry]:
    added = {name for item in items if item in readings for name in readings[item].added}
    entries = [entry_of(item, readings[item], drafts.get(item), added) for item in standing(items)]
    bumps = [item for item in items if item.reason == "dependency"]
    return [*entries, dependencies.collapse(bumps)] if bumps else entries


def _release(
    span: Span, items: list[Item], entries: list[Entry], layout: Layout, url: str | None, warnings: tuple[str, ...]
) -> Release:
    """An entry that the settings exclude still counts towards the version."""
    shown = [replace(entry, section=layout.section_of(entry)) for entry in entries if not layout.exclude.holds(entry)]
    listed = {entry.id for entry in shown}
    excluded = {id_ for entry in entries if entry.id not in listed for id_ in (entry.id, *entry.includes)}
    omitted = (
        Omitted(change.id, "excluded" if change.id in excluded or not reason else reason, change.title, change.number)
        for change, reason in ((item.change, item.reason) for item in items)
        if change.id not in listed
    )
    return Release(
        version=span.tag.name if span.tag else None,
        date=span.tag.date if span.tag else None,
        entries=tuple(sorted(shown, key=layout.rank)),
        omitted=tuple(omitted),
        previous=span.previous.name if span.previous else None,
        head=span.head,
        tagged=span.tag is not None,
        url=url,
        level=level_of(entries),
        warnings=warnings,
    )


def _warnings(items: list[Item], readings: dict[Item, Reading], reader: Reader) -> tuple[str, ...]:
    gaps = [f"{item.change.id[:8]}: {gap}" for item in items if item in readings for gap in readings[item].gaps]
    if not reader.skimmed.isdisjoint(items):
        gaps.append(
            f"in so long a history only the newest {NEWEST_READ} diffs were read, and older changes placed by "
            "their text; --thorough reads them all"
        )
    return tuple(gaps)
