"""A clone's commits, in batches that any process can read."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from difflore.errors import DiffloreError
from difflore.sources.git import Repository
from difflore.sources.history import read_commits
from difflore.sources.targets import without_ignored
from difflore.training.corpus import Clone, GivenLabel
from difflore.training.mining.filters import Filters
from difflore.training.mining.rows import Harvest, harvest, to_example

BATCH = 250


@dataclass(frozen=True, slots=True)
class CommitBatch:
    origin: Clone
    ids: list[str]
    labels: dict[str, GivenLabel]
    filters: Filters

    def read(self) -> Harvest:
        try:
            repo = Repository(self.origin.path, headings=True)
            changes = list(without_ignored(read_commits(repo, self.ids), repo))
        except (DiffloreError, OSError) as error:
            failed = harvest([], self.filters)
            failed.failures[self.origin.name] = str(error)
            return failed
        return harvest([to_example(each, self.origin, self.labels.get(each.id)) for each in changes], self.filters)


def commit_ids(clone: Clone, kept: Collection[str], limit: int | None) -> Iterator[str]:
    """The newest `limit` commits, and older ones that are among `kept`."""
    repo = Repository(clone.path)
    count = ["--max-count", str(limit)] if limit is not None and not kept else []
    with repo.stream("rev-list", *count, repo.resolve(clone.head), "--") as output:
        for index, line in enumerate(output):
            if limit is None or index < limit or line.strip() in kept:
                yield line.strip()
