"""`describe`, with the newest commits as one pull request."""

from collections.abc import Iterator

from ..cases import Case, Job
from ..inputs import Inputs
from ..processes import NUMPY, cli, library
from ..servers import post


def cases(inputs: Inputs) -> Iterator[Case]:
    repo = inputs.clone()

    def jobs(size: int) -> list[Job]:
        span = f"HEAD~{size}...HEAD"
        return [NUMPY, cli(repo, "describe", span), library(repo, f"describe({span!r})"), post(repo, "describe", span)]

    yield Case("describe", "commits", inputs.commits(5), jobs)
