"""Which commits each release holds: those that its tag reaches and no earlier tag does."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass

from difflore.sources.git import Repository
from difflore.tasks.notes.floor import find_floor
from difflore.tasks.notes.tags import Tag, by_family, family_meant, matching, read_tags
from difflore.tasks.notes.versions import parse_version

_MOST = 0.8
_FEW = 2


@dataclass(frozen=True, slots=True)
class Span:
    """The commits of a release, or without a tag, those that no release holds yet."""

    tag: Tag | None
    head: str
    commits: list[str]
    previous: Tag | None


class Timeline:
    """The commit graph behind `head`, cut into releases. `spans` is newest first.

    `head_name` is how the user named `head`: a tag there is a release whatever it is called. With `wanted`,
    the graph may stop short of the root, once it holds the releases of those commits, or with none the latest.
    `family` is the package that `head_name` or the `hints` mean, if any.
    """

    def __init__(
        self,
        repo: Repository,
        head: str,
        pattern: str | None,
        head_name: str = "",
        wanted: Set[str] | None = None,
        hints: Sequence[str] = (),
    ) -> None:
        self.all_tags = read_tags(repo)
        self.family = "" if pattern else family_meant(self.all_tags, (head_name, *hints))
        if self.family and len(by_family(self.all_tags)) > 1:
            wanted = None
        floor = None if wanted is None else find_floor(repo, head, self.all_tags, pattern, wanted)
        walk = ("--date-order", "--reverse", "--timestamp", "--parents", head, *([f"^{floor}"] if floor else []))
        self.parents: dict[str, list[str]] = {}
        self.times: dict[str, int] = {}
        for line in repo.run("rev-list", *walk, "--").split("\n"):
            time, commit, *parents = line.split(" ")
            self.parents[commit], self.times[commit] = [each for each in parents if each != floor], int(time)
        self._age = {commit: index for index, commit in enumerate(self.parents)}
        reached = [tag for tag in self.all_tags if tag.commit in self.parents]
        chosen = matching(reached, pattern) if pattern else self._main_line(reached)
        self.tags = {tag.commit: tag for tag in sorted(chosen, key=self._rank)}
        if named := next((tag for tag in reached if (tag.name, tag.commit) == (head_name, head)), None):
            self.tags[head] = named
        self.spans = self._cut(head)[::-1]

    def ancestors(self, start: str, stop: Callable[[str], bool]) -> list[str]:
        """Return `start` and the commits behind it, going no further where `stop` holds."""
        found: dict[str, None] = {}
        stack = [start]
        while stack:
            commit = stack.pop()
            if commit not in found and not stop(commit):
                found[commit] = None
                stack += self.parents[commit]
        return list(found)

    def reaches(self, commit: str, ancestor: str) -> bool:
        return ancestor in self.ancestors(commit, lambda each: self._age[each] < self._age[ancestor])

    def _rank(self, tag: Tag) -> tuple[object, ...]:
        version = parse_version(tag.name)
        return (True, version.order, len(version.numbers)) if version else (False, self._age[tag.commit])

    def _main_line(self, tags: list[Tag]) -> list[Tag]:
        """Return one package's version tags: the one that was meant, or the plain kind, or else the commonest."""
        families = by_family(tags)
        ranked = sorted(families, key=lambda name: (name != "", -len(families[name]), name))
        line = self._line(ranked, families)
        if self.family in families and set(line).isdisjoint(families[self.family]):
            return self._line(sorted(ranked, key=self.family.__ne__), families)
        return line

    def _line(self, ranked: list[str], families: dict[str, list[Tag]]) -> list[Tag]:
        """The first family, with its other names over time."""
        line = list(families[ranked[0]]) if ranked else []
        for name in ranked[1:]:
            line += self._continuation(line, families[name])
        return line

    def _continuation(self, line: list[Tag], family: list[Tag]) -> list[Tag]:
        """A renamed package's tags come before or after the line and carry its numbers on; a sibling's do not."""
        ages, ranks = [self._age[tag.commit] for tag in line], [self._rank(tag) for tag in line]
        (first, last), (lowest, highest) = (min(ages), max(ages)), (min(ranks), max(ranks))
        before = [tag for tag in family if self._age[tag.commit] < first and self._rank(tag) < lowest]
        after = [tag for tag in family if self._age[tag.commit] > last and self._rank(tag) > highest]
        parts = (before,) if _are_strays(after, line) else (before, after)
        return next((part for part in parts if len(part) >= _MOST * len(family)), [])

    def _cut(self, head: str) -> list[Span]:
        spans: list[Span] = []
        owner: dict[str, str] = {}
        for end in sorted({*self.tags, head}, key=self._age.__getitem__):
            commits = self.ancestors(end, owner.__contains__)
            behind = {owner[parent] for commit in commits for parent in self.parents[commit] if parent in owner}
            spans.append(Span(self.tags.get(end), end, commits, self._previous(end, behind)))
            owner.update(dict.fromkeys(commits, end))
        return spans

    def _previous(self, end: str, neighbours: Iterable[str]) -> Tag | None:
        """The highest of the releases that `end` builds on, leaving out any that another of them holds."""
        tags = [self.tags[each] for each in neighbours if self.reaches(end, each)]
        tips = [a for a in tags if not any(a is not b and self.reaches(b.commit, a.commit) for b in tags)]
        return max(tips, key=self._rank, default=None)


def _are_strays(later: list[Tag], line: list[Tag]) -> bool:
    """After `v1.3.0`, neither `deploy/2024.01.05` nor a lone `backup-python3.11` is the next release."""
    new, old = ([version for tag in tags if (version := parse_version(tag.name))] for tags in (later, line))
    next_major = max(each.numbers[0] for each in old) + 1
    return all(each.numbers[0] > next_major and (each.dated or len(new) <= _FEW) for each in new)
