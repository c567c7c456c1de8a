"""`difflore.mine`: which clones to mine, and with which labels."""

from pathlib import Path
from typing import TYPE_CHECKING

from difflore.errors import UsageError, needs_extra
from difflore.files import StrPath
from difflore.progress import Report, quiet
from difflore.training.corpus import name_clone, read_labels, read_repositories

if TYPE_CHECKING:
    from difflore.training.mining import MiningReport


def mine(
    *repos: StrPath,
    output: StrPath,
    repositories: StrPath | None = None,
    clones: StrPath = ".",
    labels: StrPath | None = None,
    limit: int | None = None,
    dev_share: float = 0.1,
    jobs: int | None = None,
    progress: Report = quiet,
) -> "MiningReport":
    """Add the changes of `repos`, and of the `repositories` listed in a table, to the data set at `output`.

    A repository that cannot be read is named in the report's `failures`; the others are still mined.
    """
    if not 0 <= dev_share <= 1:
        raise UsageError("the dev share must be from 0 to 1")
    if any(count is not None and count < 1 for count in (limit, jobs)):
        raise UsageError("limit and jobs must be 1 or more")
    found = [name_clone(path, dev_share) for path in repos]
    found += read_repositories(repositories, Path(clones)) if repositories is not None else []
    if not found:
        raise UsageError("name at least one repository")
    with needs_extra("mine"):
        from difflore.training.mining import mine_clones

    given = read_labels([] if labels is None else [labels])
    return mine_clones(found, Path(output), labels=given, limit=limit, jobs=jobs, progress=progress)
