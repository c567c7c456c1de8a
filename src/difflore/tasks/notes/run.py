"""The public functions: which releases were asked for, and under which name."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from difflore.errors import DiffloreError, UsageError
from difflore.files import StrPath
from difflore.progress import Report, quiet
from difflore.sources.git import Repository
from difflore.tasks.notes import selection
from difflore.tasks.notes.build import Options, build_releases
from difflore.tasks.notes.release import Release
from difflore.tasks.notes.surprises import surprises
from difflore.tasks.notes.tags import existing_tag
from difflore.tasks.notes.timeline import Span, Timeline
from difflore.tasks.notes.versions import next_version


def notes(
    revisions: str | None = None,
    *,
    repo: StrPath = ".",
    latest: bool = False,
    unreleased: bool = False,
    tag: str | None = None,
    bump: bool = False,
    tag_pattern: str | None = None,
    include_paths: Sequence[str] = (),
    keep_minor: bool = False,
    thorough: bool = False,
    cache: bool = True,
    forge: bool = False,
    report: Report = quiet,
) -> list[Release]:
    """Return the releases in `A..B`, or in all the history of one revision, newest first.

    With no range: what is unreleased, or the latest release if nothing is. `tag` names the unreleased
    changes, or picks the release of that name; `bump` names them by SemVer. Only with `forge` is a request
    made: for the titles, labels and authors of the pull requests, to the forge that the remote names.
    """
    if latest and (unreleased or bump):
        raise UsageError("--latest cannot go with --unreleased or --bump")
    if tag is not None and (bump or len(tag.split()) != 1):
        raise UsageError("--tag cannot go with --bump" if bump else "--tag needs a name without spaces")
    repository = Repository(repo)
    if tag and (existing := existing_tag(repository, tag)):
        tag = existing
        if revisions is None and not unreleased:
            revisions, latest, tag = f"refs/tags/{tag}", True, None
    recent = revisions is None or latest or unreleased
    paths = _as_tuple(include_paths)
    hints = (tag or "", *paths)
    timeline, spans = selection.in_range(repository, revisions or "HEAD", tag_pattern, hints, recent=recent)
    if latest:
        spans = selection.latest_of(spans)
        if not spans:
            selection.require_whole(repository, timeline.spans)
            raise DiffloreError("there is no release yet: no tag names a version; see --tag-pattern")
    elif unreleased:
        spans = selection.unreleased_of(spans)
    options = Options(paths, keep_minor, thorough, cache, forge, report)
    by_default = revisions is None and not (latest or unreleased)
    releases = _build(repository, timeline, spans[:1] if by_default else spans, options)
    if by_default and not (tag or releases[0].tagged or releases[0].entries) and selection.latest_of(spans):
        releases = _build(repository, timeline, selection.latest_of(spans), options)
    if releases and (tag or bump):
        releases[0] = _named(releases[0], tag, timeline)
    if releases:
        warnings = (*releases[0].warnings, *surprises(releases, timeline, tag_pattern, paths))
        releases[0] = replace(releases[0], warnings=warnings)
    return releases


def bumped_version(
    revisions: str | None = None,
    *,
    repo: StrPath = ".",
    tag_pattern: str | None = None,
    include_paths: Sequence[str] = (),
    cache: bool = True,
    forge: bool = False,
    warn: Report = quiet,
) -> str:
    """Return the next version by SemVer, or the current one if nothing worth a note is unreleased."""
    found = notes(
        revisions,
        repo=repo,
        unreleased=True,
        tag_pattern=tag_pattern,
        include_paths=include_paths,
        cache=cache,
        forge=forge,
    )
    if found:
        for warning in found[0].warnings:
            warn(warning)
        return _next(found[0])
    head = (revisions or "").rpartition("..")[2].lstrip(".")
    (span, *_) = selection.in_range(
        Repository(repo), head or "HEAD", tag_pattern, _as_tuple(include_paths), recent=True
    )[1]
    current = span.tag or span.previous
    return current.name if current else _next(Release(None, None, (), ()))


def _as_tuple(paths: Sequence[str]) -> tuple[str, ...]:
    return (paths,) if isinstance(paths, str) else tuple(paths)


def _build(repo: Repository, timeline: Timeline, spans: list[Span], options: Options) -> list[Release]:
    selection.require_whole(repo, spans)
    return build_releases(repo, timeline, spans, options)


def _next(release: Release) -> str:
    version = next_version(release.previous, release.level)
    if version is None:
        raise DiffloreError(
            f"the tag '{release.previous}' holds no version to raise by SemVer; name the release with --tag"
        )
    return version


def _named(release: Release, tag: str | None, timeline: Timeline) -> Release:
    if release.tagged:
        if tag and tag != release.version:
            raise DiffloreError(f"nothing is left for {tag}: it was all released as {release.version}")
        return release
    if not tag and not release.level:
        return release
    version = tag or _next(release)
    if any(each.name == version and each.commit != release.head for each in timeline.all_tags):
        raise DiffloreError(f"the tag {version} already names another commit")
    return replace(release, version=version, date=datetime.date.today().isoformat())
