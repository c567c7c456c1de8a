"""`difflore.mine`: which repositories to mine, with which labels and filters, and on which machines."""

from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from difflore.errors import UsageError, needs_extra
from difflore.files import StrPath
from difflore.progress import Report, quiet
from difflore.training.corpus import read_labels

if TYPE_CHECKING:
    from difflore.training.mining.ghtorrent import ListReport
    from difflore.training.mining.run import MiningReport

MAX_COUNT = 2**31 - 1  # the most that git counts to


def mine(
    *repos: StrPath,
    output: StrPath,
    repositories: StrPath | None = None,
    clones: StrPath = ".",
    labels: StrPath | None = None,
    limit: int | None = None,
    active: int | None = None,
    min_message: int = 0,
    languages: str | Iterable[str] = (),
    dev_share: float | None = None,
    jobs: int | None = None,
    wait: bool = False,
    spark: str | None = None,
    progress: Report = quiet,
    warn: Report = quiet,
) -> "MiningReport":
    """Add the changes of `repos`, and of the `repositories` listed in a table, to the data set at `output`.

    A clone's folder gives its commits, and an address its merged pull requests. A repository that cannot be read is
    named in the report's `failures`, as is a forge whose rate limit is used up; the others are still mined.
    `dev_share` of the `repos`, a tenth by default, go to the dev split.
    """
    share = _share(dev_share)
    if dev_share is not None and repositories is not None:
        warn(f"--dev-share has no effect on {repositories}: its 'split' column decides, and the default is train")
    if any(count is not None and not 1 <= count <= MAX_COUNT for count in (limit, jobs)):
        raise UsageError(f"limit and jobs must be from 1 to {MAX_COUNT:,}")
    with needs_extra("mine" if spark is None else "spark"):
        from difflore.training.mining.filters import read_filters
        from difflore.training.mining.origins import Remote, name_origin, read_lists
        from difflore.training.mining.run import RECIPE_MARK, Choice, mine_lists
        from difflore.training.mining.workers import Processes, Workers

        if spark is not None:
            from difflore.training.mining.spark import Cluster, open_spark

    filters = read_filters(active, min_message, languages)
    lists = iter(()) if repositories is None else read_lists(repositories, Path(clones))
    first = [*(name_origin(place, share) for place in repos), *next(lists, ())]
    if not first:
        raise UsageError(f"{repositories} lists no repository" if repositories else "name at least one repository")
    choice = Choice(read_labels([] if labels is None else [labels]), limit=limit, filters=filters)
    with ExitStack() as stack:
        # GitHub asks each client for one request at a time.
        workers: Workers = Processes(jobs or (1 if any(isinstance(each, Remote) for each in first) else None))
        if spark is not None:
            workers = Cluster(stack.enter_context(open_spark(spark, progress)), jobs)
        if (mark := Path(output, RECIPE_MARK)).is_file():  # it will hold more than its recipe names
            mark.unlink()
        return mine_lists(chain([first], lists), Path(output), choice, workers, wait=wait, progress=progress)


def list_ghtorrent(
    dumps: StrPath,
    *,
    output: StrPath,
    spark: str,
    active: int | None = None,
    languages: str | Iterable[str] = (),
    dev_share: float | None = None,
    progress: Report = quiet,
) -> "ListReport":
    """List the merged pull requests in GHTorrent's `dumps`, and their commits, as `repositories` for `mine`."""
    share = _share(dev_share)
    with needs_extra("spark"):
        from difflore.training.mining.filters import read_filters
        from difflore.training.mining.ghtorrent import list_dumps

    return list_dumps(Path(dumps), Path(output), spark, read_filters(active, 0, languages), share, progress)


def _share(dev_share: float | None) -> float:
    if dev_share is None:
        return 0.1
    if not 0 <= dev_share <= 1:
        raise UsageError("the dev share must be from 0 to 1")
    return dev_share
