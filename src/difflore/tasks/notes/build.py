"""From spans of history to releases: gather, fold, place, then arrange."""

from dataclasses import dataclass, replace

from difflore.progress import Report
from difflore.sources.git import Commit, Repository
from difflore.tasks.notes import dependencies
from difflore.tasks.notes.cache import Cache, cache_path
from difflore.tasks.notes.copies import Copies
from difflore.tasks.notes.declared import breaking_note
from difflore.tasks.notes.entries import entry_of, is_minor
from difflore.tasks.notes.fold import fold_chores, read_paths
from difflore.tasks.notes.gather import gather
from difflore.tasks.notes.item import Item, standing
from difflore.tasks.notes.links import web_url
from difflore.tasks.notes.reading import NEWEST_READ, Reader, Reading
from difflore.tasks.notes.release import Entry, Omitted, Release
from difflore.tasks.notes.reverts import cancel_reverts
from difflore.tasks.notes.sections import Layout, load_layout
from difflore.tasks.notes.timeline import Span, Timeline

_MAX_RELEASED_READ = 3000


@dataclass(frozen=True, slots=True)
class Options:
    include_paths: tuple[str, ...]
    keep_minor: bool
    thorough: bool
    cache: bool
    report: Report


def build_releases(repo: Repository, timeline: Timeline, spans: list[Span], options: Options) -> list[Release]:
    """`spans` and the result are newest first."""
    layout, url = load_layout(repo), web_url(repo)
    folded = _fold(repo, timeline, spans, options, layout)
    reader = Reader(repo, Cache(cache_path(repo) if options.cache else None), options.report, thorough=options.thorough)
    readings = reader.place([item for items in folded for item in reversed(standing(items))])
    for items in () if options.keep_minor else folded:
        among_pulls = any(item.change.number is not None for item in standing(items))
        for item in standing(items):
            item.reason = "minor" if is_minor(item, readings[item], among_pulls=among_pulls) else None
    drafts = reader.draft_titles([item for items in folded for item in standing(items) if item.vague])
    releases = []
    for span, items in zip(spans, folded, strict=True):
        entries = _entries(items, readings, drafts, layout)
        listed = {entry.id for entry in entries}
        releases.append(
            Release(
                version=span.tag.name if span.tag else None,
                date=span.tag.date if span.tag else None,
                entries=tuple(sorted(entries, key=layout.rank)),
                omitted=tuple(
                    Omitted(item.change.id, item.reason, item.change.title, item.change.number)
                    for item in items
                    if item.reason and item.change.id not in listed
                ),
                previous=span.previous.name if span.previous else None,
                head=span.head,
                tagged=span.tag is not None,
                url=url,
                warnings=_warnings(items, readings, reader),
            )
        )
    return releases


def _fold(
    repo: Repository, timeline: Timeline, spans: list[Span], options: Options, layout: Layout
) -> list[list[Item]]:
    """Return each span's changes, with a reason on those that need no diff or model to be left out."""
    commits = {commit.id: commit for commit in repo.commits([id_ for span in spans for id_ in span.commits])}
    folded = [gather(span, commits) for span in spans]
    read_paths(repo, [item for items in folded for item in items], options.include_paths)
    copies = Copies(timeline, _released_meanwhile(repo, timeline, spans, commits))
    for span, items in reversed(list(zip(spans, folded, strict=True))):
        cancel_reverts(items)
        fold_chores(items, span.tag.name if span.tag else None)
        copies.drop(items, span.head)
        for item in standing(items):
            if layout.exclude.holds_author(item.change.author):
                item.reason = "excluded"
            elif dependencies.is_bump(item) and breaking_note(item.change) is None:
                item.reason = "dependency"
    return folded


def _released_meanwhile(
    repo: Repository, timeline: Timeline, spans: list[Span], commits: dict[str, Commit]
) -> list[Commit]:
    """The newest commits of earlier releases, if a merge may have brought in copies of them."""
    if not any(len(commit.parents) > 1 for commit in commits.values()):
        return []
    earlier = timeline.ancestors(spans[0].head, lambda commit: False)
    earlier = sorted((each for each in earlier if each not in commits), key=timeline.times.__getitem__)
    return repo.commits(earlier[-_MAX_RELEASED_READ:])


def _entries(items: list[Item], readings: dict[Item, Reading], drafts: dict[Item, str], layout: Layout) -> list[Entry]:
    added = {name for item in items if item in readings for name in readings[item].added}
    made = [(entry_of(item, readings[item], drafts.get(item), added), [item]) for item in standing(items)]
    if bumps := [item for item in items if item.reason == "dependency"]:
        made.append((dependencies.collapse(bumps), bumps))
    entries = []
    for entry, sources in made:
        if layout.exclude.holds(entry):
            for item in sources:
                item.reason = "excluded"
        else:
            entries.append(replace(entry, section=layout.section_of(entry)))
    return entries


def _warnings(items: list[Item], readings: dict[Item, Reading], reader: Reader) -> tuple[str, ...]:
    gaps = [f"{item.change.id[:8]}: {gap}" for item in items if item in readings for gap in readings[item].gaps]
    if not reader.skimmed.isdisjoint(items):
        gaps.append(
            f"in so long a history only the newest {NEWEST_READ} diffs were read, and older changes placed by "
            "their text; --thorough reads them all"
        )
    return tuple(gaps)
