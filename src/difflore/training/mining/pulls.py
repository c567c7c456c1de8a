"""A forge's pull requests, in batches that any process can read."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from difflore.errors import DiffloreError
from difflore.sources.forges import Forge, ForgeError, Pull, RateLimitError, open_forge
from difflore.training.dataset import Example
from difflore.training.mining.filters import Filters
from difflore.training.mining.origins import Remote
from difflore.training.mining.rows import Harvest, harvest, to_example

BATCH = 25
LISTED = ""  # the place of a repository whose list was read to its end

# Batches wait in a worker's queue, and forges ban clients that go on asking after a refusal.
_limits: dict[str, RateLimitError] = {}


@dataclass(frozen=True, slots=True)
class PullBatch:
    """Once this batch and the earlier ones are stored, the list can be read on from the time `place`."""

    origin: Remote
    pulls: list[Pull | int]
    filters: Filters
    place: str | None = None

    def read(self) -> Harvest:
        """Whatever was read before a failure is kept."""
        examples, failures, stop = [], {}, _limits.get(self.origin.web)
        if stop and stop.retry_at > time.time():
            return self._harvest([], {}, stop)
        try:
            with open_forge(self.origin.url) as forge:
                for pull in self.pulls:
                    try:
                        examples.append(self._example(forge, pull))
                    except RateLimitError:
                        raise
                    except ForgeError as error:
                        next(forge.pulls(), None)  # if this fails too, the fault is not one pull request's
                        failures[_url(forge, pull)] = str(error)
        except DiffloreError as error:
            if isinstance(error, RateLimitError):
                _limits[self.origin.web] = error
            return self._harvest(examples, failures, error)
        return self._harvest(examples, failures, None)

    def _example(self, forge: Forge, listed: Pull | int) -> Example:
        pull = forge.pull(listed) if isinstance(listed, int) else listed
        issues = tuple(forge.issues(pull))
        return to_example(forge.change(pull), self.origin, None, pull.labels, issues)

    def _harvest(self, examples: list[Example], failures: dict[str, str], stop: DiffloreError | None) -> Harvest:
        result = harvest(examples, self.filters)
        result.failures, result.stop = failures, stop
        return result


def pull_batches(
    remote: Remote, filters: Filters, limit: int | None, place: str, is_known: Callable[[str], bool]
) -> Iterator[PullBatch]:
    """Batch the pull requests that are not yet known: the newest `limit`, or all from the time `place` on."""
    batch: list[Pull | int] = []
    reached = None
    with open_forge(remote.url) as forge:
        listing = forge.pulls("merged", since="" if limit else place, newest_first=bool(limit))
        pulls: Iterator[Pull | int] = iter(remote.numbers) if remote.numbers else islice(listing, limit)
        try:
            for pull in pulls:
                reached = pull.created if isinstance(pull, Pull) and not limit else None
                batch += [] if is_known(_url(forge, pull)) else [pull]
                if len(batch) == BATCH:
                    yield PullBatch(remote, batch, filters, reached)
                    batch = []
        except ForgeError:
            if batch or reached:
                yield PullBatch(remote, batch, filters, reached)
            raise
    if batch or not remote.numbers:
        yield PullBatch(remote, batch, filters, None if remote.numbers else LISTED)


def _url(forge: Forge, pull: Pull | int) -> str:
    return forge.pull_url(pull) if isinstance(pull, int) else pull.url
