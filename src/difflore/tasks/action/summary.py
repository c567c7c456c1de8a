"""An outcome as a job summary, in which others' text shows as they typed it."""

import re
from collections.abc import Iterator

from difflore.markdown import code, escape
from difflore.tasks.action.job import Outcome, PullOutcome

MAX_BYTES = 1_000_000  # GitHub drops a summary of over 1 MiB
MAX_FINDINGS = 100


def summary_of(outcome: Outcome) -> str:
    """Past the limit, whole blocks are left out, so that no cut opens a fence."""
    text, size = "", 0
    for block in _blocks(outcome):
        if (size := size + len(block.encode(errors="replace")) + 2) > MAX_BYTES:
            return f"{text}The rest is too long for a job summary.\n"
        text += f"{block}\n\n"
    return text


def _blocks(outcome: Outcome) -> Iterator[str]:
    yield "## difflore"
    yield from (f"**Error:** {escape(error)}" for error in outcome.errors)
    yield from (f"**Warning:** {escape(warning)}" for warning in outcome.warnings)
    for pull in outcome.pulls:
        yield f"### [#{pull.number}]({pull.url}) {escape(pull.title)}"
        yield "\n".join(f"- {line}" for line in _lines(pull)) or "Nothing to change."
        if pull.draft and not pull.described:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", pull.draft))])
            yield f"A description to copy:\n\n{fence}markdown\n{pull.draft.strip()}\n{fence}"
    if outcome.body:
        yield outcome.body.strip()
    elif not (outcome.pulls or outcome.errors):
        yield "There was nothing to do."


def _lines(pull: PullOutcome) -> Iterator[str]:
    if pull.category:
        yield f"Category: {pull.category}"
    verbs = ("Added", "Removed") if pull.relabelled else ("Would add", "Would remove")
    for verb, names in zip(verbs, (pull.added, pull.removed), strict=True):
        if names:
            yield f"{verb} {', '.join(map(code, names))}"
    if pull.draft and pull.described:
        yield "Wrote the description"
    yield from (escape(f"Note: {remark}") for remark in dict.fromkeys(pull.remarks))
    findings = pull.findings or []
    if pull.findings is not None and not any(each.reason == "stale" for each in findings):
        yield "No stale docs"
    for each in findings[:MAX_FINDINGS]:
        yield f"{each.reason.capitalize()} at {code(f'{each.path}:{each.line}')}: {escape(each.message)}"
    if len(findings) > MAX_FINDINGS:
        yield f"And {len(findings) - MAX_FINDINGS} more; `difflore docs` lists them all"
