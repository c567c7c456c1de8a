"""One run of the Action. Settings, learned labels and templates all come from the default branch."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

from difflore.errors import DiffloreError
from difflore.sources.forges import Forge, Pull, RateLimitError, ReadOnlyError, open_forge
from difflore.sources.git import Repository
from difflore.sources.templates import read_template
from difflore.sources.trusted_clone import default_branch_clone, fetch_branches_and_tags, fetch_commits
from difflore.tasks.action.job import PULL_TASKS, Job, Outcome, PullOutcome
from difflore.tasks.apply.descriptions import apply_description
from difflore.tasks.apply.labels import apply_label
from difflore.tasks.describing import layout
from difflore.tasks.docs.check import docs
from difflore.tasks.notes.publish import render_notes
from difflore.tasks.notes.run import notes

MAX_SWEPT = 50
SWEPT_DAYS = 7

_SWEEPS = ("schedule", "workflow_dispatch")

T = TypeVar("T")


def run_job(job: Job) -> Outcome:
    """A failure is among the outcome's errors, beside what was done before it."""
    outcome = Outcome()
    try:
        with open_forge(job.url) as forge:
            numbers = _numbers(job, forge, outcome) if job.tasks.intersection(PULL_TASKS) else []
            if numbers or "notes" in job.tasks:
                with default_branch_clone(forge, history=bool(job.tasks & {"docs", "notes"})) as repo:
                    worker = _Worker(job, forge, repo, outcome)
                    for number in numbers:
                        worker.work_on(number)
                    if "notes" in job.tasks:
                        worker.write_notes()
    except (DiffloreError, OSError) as error:
        outcome.errors.append(str(error))
    return outcome


def _numbers(job: Job, forge: Forge, outcome: Outcome) -> list[int]:
    if job.numbers:
        return list(dict.fromkeys(job.numbers))
    if job.event_number:
        return [job.event_number]
    if job.event not in _SWEEPS:
        outcome.warnings.append(f"a {job.event} event has no pull request; name one in pr-number")
        return []
    since = (datetime.now(UTC) - timedelta(days=SWEPT_DAYS)).isoformat()
    pulls = sorted((pull for pull in forge.pulls("open") if pull.updated >= since), key=lambda pull: pull.updated)
    if len(pulls) > MAX_SWEPT:
        outcome.warnings.append(f"{len(pulls)} open pull requests changed lately; only the last {MAX_SWEPT} are read")
    return [pull.number for pull in reversed(pulls[-MAX_SWEPT:])]


class _Worker:
    def __init__(self, job: Job, forge: Forge, repo: Repository, outcome: Outcome) -> None:
        self._job, self._forge, self._repo, self._outcome = job, forge, repo, outcome
        self._dry_run = job.dry_run

    def work_on(self, number: int) -> None:
        """Only a spent rate limit keeps the other tasks and pull requests from their turn."""
        if not (pull := self._attempt(f"#{number}", lambda: self._forge.pull(number))):
            return
        result = PullOutcome(number, pull.url, pull.title)
        self._outcome.pulls.append(result)
        for task, work in zip(PULL_TASKS, (self._label, self._describe, self._check_docs), strict=True):
            if task in self._job.tasks:
                self._attempt(f"#{number}, {task}", partial(work, pull, result))

    def write_notes(self) -> None:
        job, path = self._job, self._repo.path
        fetch_branches_and_tags(self._repo)
        if job.revisions:
            releases = notes(job.revisions, repo=path, forge=True)
        elif job.ref.startswith("refs/tags/"):
            releases = notes(job.ref, repo=path, latest=True, forge=True)
        else:
            fetch_commits(self._repo, job.commit)
            releases = notes(job.commit, repo=path, unreleased=True, bump=True, forge=True)
        self._outcome.body = render_notes(releases, format="github")
        self._outcome.version = (releases[0].version or "") if releases else ""
        self._outcome.warnings += dict.fromkeys(warning for release in releases for warning in release.warnings)

    def _attempt(self, name: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except RateLimitError:
            raise
        except DiffloreError as error:
            self._outcome.errors.append(f"{name}: {error}")
            return None

    def _applied(self, apply: Callable[..., list[T]], result: PullOutcome) -> T:
        """Once a write is refused, the rest of the run only proposes."""
        try:
            (done,) = apply(result.url, repo=self._repo.path, dry_run=self._dry_run)
        except ReadOnlyError:
            self._dry_run = True
            self._outcome.warnings.append(
                "the token may not write, so the job summary shows what would change; a run for a fork never may, "
                "and any other needs 'pull-requests: write'"
            )
            (done,) = apply(result.url, repo=self._repo.path, dry_run=True)
        return done

    def _label(self, pull: Pull, result: PullOutcome) -> None:
        label = self._applied(partial(apply_label, sync=self._job.sync_labels), result)
        result.category, result.added, result.removed = label.category, label.added, label.removed
        result.relabelled = not self._dry_run
        result.remarks += [*label.notes, *label.incomplete]

    def _describe(self, pull: Pull, result: PullOutcome) -> None:
        if layout.has_parts(pull.body) or _is_empty(pull.body, read_template(self._repo)):
            description = self._applied(apply_description, result)
            result.draft, result.described = description.body if description.changed else "", not self._dry_run
            result.remarks += description.incomplete

    def _check_docs(self, pull: Pull, result: PullOutcome) -> None:
        fetch_commits(self._repo, pull.base, pull.head)
        if self._repo.ask("merge-base", pull.base, pull.head) == pull.head:  # it has no commits of its own
            result.findings = []
        else:
            result.findings = docs(f"{pull.base}...{pull.head}", repo=self._repo.path, warn=result.remarks.append)


def _is_empty(body: str, template: str) -> bool:
    """Whether the author added nothing, not even to the template."""
    return set(map(str.strip, body.split("\n"))) <= {"", *map(str.strip, template.split("\n"))}
