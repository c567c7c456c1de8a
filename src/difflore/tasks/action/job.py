"""What a workflow asks of the Action, and what came of it."""

from dataclasses import dataclass, field

from difflore.errors import UsageError
from difflore.tasks.docs.finding import Finding

PULL_TASKS = ("label", "describe", "docs")
TASKS = (*PULL_TASKS, "notes")


@dataclass(frozen=True, slots=True)
class Job:
    """`numbers` and `revisions` are the user's; `event`, `event_number`, `ref` and `commit` say what began the run."""

    url: str
    tasks: frozenset[str]
    numbers: tuple[int, ...] = ()
    revisions: str = ""
    dry_run: bool = False
    sync_labels: bool = False
    event: str = ""
    event_number: int | None = None
    ref: str = ""
    commit: str = ""

    def __post_init__(self) -> None:
        if not self.tasks or not self.tasks.issubset(TASKS):
            raise UsageError(f"tasks must be any of {', '.join(TASKS)}, not '{' '.join(sorted(self.tasks))}'")
        if self.revisions and "notes" not in self.tasks:
            raise UsageError("range goes with the task notes")


@dataclass(slots=True)
class PullOutcome:
    """Labels and the `draft` are only proposed unless `relabelled` and `described`. `remarks` say what was not done."""

    number: int
    url: str
    title: str = ""
    category: str = ""
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    draft: str = ""
    relabelled: bool = False
    described: bool = False
    findings: list[Finding] | None = None
    remarks: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Outcome:
    """`body` is release notes. Any of `errors` fails the job."""

    pulls: list[PullOutcome] = field(default_factory=list)
    body: str = ""
    version: str = ""
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def new_labels(self) -> list[str]:
        return list(dict.fromkeys(name for pull in self.pulls for name in pull.added))

    @property
    def stale(self) -> int:
        return sum(finding.reason == "stale" for pull in self.pulls for finding in pull.findings or ())
