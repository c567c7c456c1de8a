"""The pull requests that an apply names."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from difflore.change import Change
from difflore.errors import UsageError
from difflore.sources.forges import Forge, Pull, open_pull
from difflore.sources.git import Repository
from difflore.sources.targets import Target, is_url, without_ignored

F = TypeVar("F", bound=Forge)


def open_pulls(targets: Iterable[Target]) -> list[tuple[Forge, int]]:
    """A wrong target is an error before anything is fetched or written."""
    named = list(targets)
    if not named or not all(map(is_url, named)):
        raise UsageError("to apply, name pull requests by their URLs, and nothing else")
    return [open_pull(str(url)) for url in named]


def read_pulls(opened: Iterable[tuple[F, int]], repo: Repository) -> Iterator[tuple[F, Pull, Change]]:
    for forge, number in opened:
        with forge:
            pull = forge.pull(number)
            yield forge, pull, next(without_ignored([forge.change(pull)], repo))
