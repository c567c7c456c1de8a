"""Whether a second person has lately reviewed or merged someone's work in a repository."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from difflore.conventions import is_bot
from difflore.sources.forges import open_forge
from difflore.sources.git import Repository
from difflore.training.corpus import Clone
from difflore.training.mining.origins import Origin, Remote

DAYS_A_MONTH = 365.25 / 12

_REVIEWERS = "%(trailers:key=Reviewed-by,key=Acked-by,key=Approved-by,valueonly,unfold,separator=%x00)"
_FORMAT = f"--format=%P%x00%aN <%aE>%x00%cN <%cE>%x00{_REVIEWERS}"
_FORGE = "<noreply@github.com>"  # the committer of whatever GitHub's buttons make


def is_active(origin: Origin, months: int) -> bool:
    """Where nothing records who merged, two people whose pull requests were merged count instead."""
    since = datetime.now(UTC) - timedelta(days=months * DAYS_A_MONTH)
    return _remote_is_active(origin, since) if isinstance(origin, Remote) else _clone_is_active(origin, since)


def _remote_is_active(remote: Remote, since: datetime) -> bool:
    with open_forge(remote.url) as forge:
        return _two_people(pull.author for pull in forge.pulls("merged", since=since.isoformat(), newest_first=True))


def _clone_is_active(clone: Clone, since: datetime) -> bool:
    repo, merges, squashed = Repository(clone.path), [], []
    options = ("--no-commit-header", "--encoding=UTF-8", _FORMAT, f"--max-age={max(0, int(since.timestamp()))}")
    for line in repo.run("rev-list", *options, repo.resolve(clone.head), "--").split("\n"):
        if line.count("\0") < 3:
            continue
        parents, author, committer, *reviewers = line.split("\0")
        if any(_two_people([author, other]) for other in (committer, *reviewers)):
            return True
        if " " in parents:
            merges.append((author, parents.split()[1]))
        elif committer.endswith(_FORGE):
            squashed.append(author)
    tips = repo.commits([tip for _, tip in merges])
    pairs = ([merger, tip.author] for (merger, _), tip in zip(merges, tips, strict=True))
    return _two_people(squashed) or any(map(_two_people, pairs))


def _two_people(people: Iterable[str]) -> bool:
    """Each is a login or `Name <address>`. One person may use two names or two addresses."""
    known: set[str] = set()
    for person in people:
        if person.strip() and not is_bot(person) and not person.endswith(_FORGE):
            marks = {mark.strip(" >") for mark in person.casefold().split("<")} - {""}
            if known and known.isdisjoint(marks):
                return True
            known |= marks
    return False
