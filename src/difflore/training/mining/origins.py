"""What to mine: clones, repositories on a forge, and tables that list either."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from difflore.errors import DiffloreError
from difflore.files import StrPath, display_name
from difflore.sources.forges.addresses import locate
from difflore.sources.tables import Row, read_rows
from difflore.sources.targets import is_url
from difflore.training.corpus import SPLITS, Clone, clone_path, commit_id, find_clone, name_clone, split_of


@dataclass(frozen=True, slots=True)
class ListedCommits(Clone):
    """Certain commits of a clone, on any branch."""

    ids: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Remote:
    """A repository on a forge: the pull requests with the given `numbers`, or else all merged ones.

    It holds no token, so it can be sent to another machine.
    """

    name: str
    web: str
    split: str
    numbers: tuple[int, ...] = ()

    @property
    def url(self) -> str:
        return f"{self.web}/{self.name}"


Origin = Clone | Remote


def name_origin(place: StrPath, dev_share: float) -> Origin:
    """A repository has the same name and split by its address as by a clone at `owner/name`."""
    if not _is_address(place):
        return name_clone(place, dev_share)
    remote = _remote(str(place), "train")
    return replace(remote, split=split_of(remote.name, dev_share))


def read_lists(path: StrPath, clones: Path) -> Iterator[list[Origin]]:
    """Yield the repositories of a table, or of each table in a folder."""
    tables = sorted(Path(path).glob("[!._]*.csv")) if Path(path).is_dir() else [path]
    if not tables:
        raise DiffloreError(f"{display_name(path)} holds no .csv file that lists repositories")
    return filter(None, (_read_list(table, clones) for table in tables))


def read_clones(path: StrPath, clones: Path) -> list[Clone]:
    """Read a recipe's table, which must name clones that are all there."""
    found = []
    for origin in _read_list(path, clones):
        if isinstance(origin, Remote):
            raise DiffloreError(f"{path} lists {origin.url}; a recipe's repositories are clones, named owner/name")
        found.append(replace(origin, path=find_clone(clones, origin.name)))
    if not found:
        raise DiffloreError(f"{path} lists no repository")
    return found


def _read_list(path: StrPath, clones: Path) -> list[Origin]:
    """Rows that each name a commit or a pull request are gathered by repository."""
    named: dict[tuple[str, str, str], Origin] = {}
    ids: dict[Clone, dict[str, None]] = {}
    numbers: dict[Remote, dict[int, None]] = {}
    found: dict[Origin, bool] = {}  # whether a row asks for the whole repository
    for row in read_rows(path):
        key = row.required("repo"), row.text("split").strip().lower() or "train", row.text("head").strip() or "HEAD"
        origin = named[key] = named.get(key) or _origin(row, *key, clones)
        if isinstance(origin, Remote):
            picked, origin = (*origin.numbers, *_number(row)), replace(origin, numbers=())
            numbers.setdefault(origin, {}).update(dict.fromkeys(picked))
            whole = not picked
        elif not (whole := not row.text("sha").strip()):
            ids.setdefault(origin, {})[commit_id(row)] = None
        elif _number(row):
            raise row.error(f"to collect a pull request by its number, give the URL of {origin.name} as 'repo'")
        found[origin] = whole or found.get(origin, False)
    origins = [origin for origin, whole in found.items() if whole]
    origins += [ListedCommits(clone.name, clone.path, clone.split, clone.head, (*own,)) for clone, own in ids.items()]
    return origins + [replace(remote, numbers=(*own,)) for remote, own in numbers.items() if own]


def _origin(row: Row, repo: str, split: str, head: str, clones: Path) -> Origin:
    if split not in SPLITS:
        raise row.error(f"split '{split}' is none of {', '.join(SPLITS)}")
    if not repo.isprintable():
        raise row.error(f"{repo!r} is not the name of a repository")
    if _is_address(repo):
        try:
            return _remote(repo, split)
        except DiffloreError as error:
            raise row.error(str(error)) from error
    with suppress(DiffloreError):
        return Clone(repo, find_clone(clones, repo).absolute(), split, head)
    return Clone(repo, clone_path(clones, repo).absolute(), split, head)  # it fails in its turn; the rest are mined


def _number(row: Row) -> tuple[int, ...]:
    if not (word := str(row.fields.get("number") or "").strip()):
        return ()
    digits = word.lstrip("#!").removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 10):
        raise row.error(f"{word!r} is not a pull request's number")
    return (int(digits),)


def _is_address(place: StrPath) -> bool:
    return is_url(place) or (isinstance(place, str) and place.startswith("git@"))


def _remote(url: str, split: str) -> Remote:
    address = locate(url)
    locate(f"{address.site.web}/{address.path}")  # only a pull request's address may have shown which forge this is
    numbers = (address.number,) if address.number else ()
    return Remote(address.path, address.site.web, split, numbers)
