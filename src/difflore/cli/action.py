"""The GitHub Action's entry point: the runner's variables to a job, and its outcome to outputs, log and summary."""

import json
import os
import re
import secrets
import sys
from pathlib import Path

from difflore.cli.main import FAILURE, USAGE
from difflore.cli.workflow_commands import annotation, command
from difflore.errors import UsageError
from difflore.tasks.action.job import Job, Outcome
from difflore.tasks.action.run import run_job
from difflore.tasks.action.summary import summary_of


def main() -> int:
    try:
        job = _job()
        outputs, summary = Path(_variable("GITHUB_OUTPUT")), Path(_variable("GITHUB_STEP_SUMMARY"))
        os.environ["PATH"] = _path_outside(Path(_variable("GITHUB_WORKSPACE")))
    except UsageError as error:
        _log(command("error", str(error)))
        return USAGE
    outcome = run_job(job)
    for path, write in ((outputs, _outputs), (summary, summary_of)):
        try:
            _append(path, write(outcome))
        except OSError as error:
            outcome.errors.append(f"cannot write {path}: {error.strerror}")
    # The runner obeys "##[...]" anywhere in a plain line, so others' text is logged only inside a command.
    for pull in outcome.pulls:
        if pull.number == job.event_number:  # an annotation lands on the run's own pull request
            _log(*(annotation(finding, "warning") for finding in pull.findings or ()))
    _log(*(command("warning", text) for text in outcome.warnings), *(command("error", text) for text in outcome.errors))
    return FAILURE if outcome.errors else 0


def _job() -> Job:
    numbers = [word.removeprefix("#") for word in _words("pr-number")]
    if not all(re.fullmatch(r"[1-9][0-9]{0,8}", number) for number in numbers):
        raise UsageError(f"pr-number must hold numbers, not '{_input('pr-number')}'")
    return Job(
        url=f"{_variable('GITHUB_SERVER_URL')}/{_variable('GITHUB_REPOSITORY')}",
        tasks=frozenset(map(str.lower, _words("tasks"))),
        numbers=tuple(map(int, numbers)),
        revisions=_input("range"),
        dry_run=_flag("dry-run"),
        sync_labels=_flag("sync-labels"),
        event=_variable("GITHUB_EVENT_NAME"),
        event_number=_event_number(),
        ref=os.environ.get("GITHUB_REF", ""),
        commit=_variable("GITHUB_SHA"),
    )


def _event_number() -> int | None:
    path = Path(_variable("GITHUB_EVENT_PATH"))
    try:
        pull = json.loads(path.read_bytes()).get("pull_request")
        return int(pull["number"]) if pull else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"GITHUB_EVENT_PATH names {path}, which holds no event of a workflow") from error


def _variable(name: str) -> str:
    if not os.environ.get(name):
        raise UsageError(f"{name} is not set; this runs only as a step of a GitHub workflow")
    return os.environ[name]


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s,]+", _input(name))


def _flag(name: str) -> bool:
    if (value := _input(name).lower()) not in ("true", "false", ""):
        raise UsageError(f"{name} must be true or false, not '{_input(name)}'")
    return value == "true"


def _path_outside(workspace: Path) -> str:
    """An earlier step may have put a folder of the pull request's, with a `git` in it, on the PATH."""
    folders = (Path(each) for each in os.get_exec_path())
    kept = (each for each in folders if each.is_absolute() and not each.resolve().is_relative_to(workspace.resolve()))
    return os.pathsep.join(map(str, kept))


def _outputs(outcome: Outcome) -> str:
    values = {
        "new-labels": ",".join(outcome.new_labels),
        "stale-docs": outcome.stale,
        "body": outcome.body.rstrip(),
        "version": outcome.version,
    }
    end = secrets.token_hex(16)  # no title can know it
    return "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in values.items())


def _append(path: Path, text: str) -> None:
    with path.open("ab") as file:
        file.write(text.encode(errors="replace"))


def _log(*lines: str) -> None:
    sys.stdout.buffer.writelines(f"{line}\n".encode(errors="replace") for line in lines)


if __name__ == "__main__":
    sys.exit(main())
