"""Place each change, reading a diff or asking a model only where the answer needs it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from difflore.change import Change
from difflore.config import load_config
from difflore.conventions import CATEGORY_OF, parse_prefix
from difflore.models.bundle import MANIFEST, SHIPPED
from difflore.progress import Report
from difflore.sources.git import Repository
from difflore.sources.history import with_diffs
from difflore.sources.targets import without_ignored
from difflore.tasks.annotations.corrections import correction_of
from difflore.tasks.learn.location import labels_path, load_labels
from difflore.tasks.notes.cache import Cache, digest
from difflore.tasks.notes.declared import prefix_of
from difflore.tasks.notes.item import Item
from difflore.tasks.notes.release import Source
from difflore.tasks.notes.reverts import is_revert

if TYPE_CHECKING:
    from difflore.tasks.annotations.choice import Choice
    from difflore.tasks.learn.own_labels import OwnLabels

LONG_HISTORY = 1000
NEWEST_READ = 100

# Raise it when a model's answers change and its bundle does not.
_REVISION = 2
_TYPE_OF_ROLE = {"docs": "docs", "test": "test", "ci": "ci"}


@dataclass(frozen=True, slots=True)
class Reading:
    """`chances` are by category. `removed` and `added` are public names, where the diff was read."""

    type: str
    source: Source
    chances: dict[str, float] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    @property
    def category(self) -> str:
        return CATEGORY_OF[self.type]


class Reader:
    """Beyond `LONG_HISTORY` changes that need reading, all but the newest are placed by their text alone."""

    def __init__(self, repo: Repository, cache: Cache, report: Report, *, thorough: bool) -> None:
        self._repo, self._cache, self._report, self._thorough = repo, cache, report, thorough
        self._ignore = load_config(repo.path).ignore
        self._own = load_labels(repo)
        self._learned = digest(labels_path(repo).read_bytes()) if self._own else ""
        self.skimmed: set[Item] = set()

    def place(self, items: list[Item], corrections: "Mapping[str, Choice]") -> dict[Item, Reading]:
        """`items` are newest first. Corrections are never cached, so a new or withdrawn one counts at once."""
        evident = {item: reading for item in items if (reading := _evident(item))}
        needy = [item for item in items if item not in evident or "source" in item.roles or self._own]
        if len(needy) > LONG_HISTORY and not self._thorough:
            self.skimmed = set(needy[NEWEST_READ:])
        read = self._readings([item for item in needy if item not in self.skimmed], quick=False)
        read |= self._readings([item for item in needy if item in self.skimmed and item not in evident], quick=True)
        for item in evident.keys() & read.keys():
            diff = read[item]
            evident[item] = Reading(evident[item].type, evident[item].source, {}, diff.removed, diff.added, diff.labels)
        readings = read | evident
        for item in items:
            if correction := correction_of(item.change, corrections):
                readings[item] = _corrected(readings[item], correction)
        return readings

    def draft_titles(self, items: list[Item]) -> dict[Item, str]:
        """Return the writer's title for each item that has a diff to write from."""
        keys = self._keys(items, "writer")
        known = self._cache.get(keys.values())
        missing = [item for item in items if keys[item] not in known]
        fresh = {}
        for item, change in zip(missing, self._with_diffs(missing, "writing titles"), strict=True):
            known[keys[item]] = _draft(change, plain=item in self.skimmed)
            if item in self.skimmed or not change.incomplete:
                fresh[keys[item]] = known[keys[item]]
        self._cache.put(fresh)
        return {item: known[keys[item]] for item in items if known[keys[item]]}

    def _readings(self, items: list[Item], *, quick: bool) -> dict[Item, Reading]:
        keys = self._keys(items, "classifier")
        known = self._cache.get(keys.values())
        if missing := [item for item in items if keys[item] not in known]:
            changes = [item.change for item in missing] if quick else self._with_diffs(missing, "reading changes")
            fresh = dict(zip(map(keys.__getitem__, missing), _classify(changes, self._own, quick=quick), strict=True))
            self._cache.put({key: value for key, value in fresh.items() if not value["gaps"]})
            known |= fresh
        return {item: Reading(**known[keys[item]]) for item in items}

    def _keys(self, items: list[Item], bundle: str) -> dict[Item, str]:
        """A range may cut a pull request short, so its text is part of the key."""
        manifest = SHIPPED / bundle / MANIFEST
        learned = self._learned if bundle == "classifier" else ""
        context = digest(manifest.is_file() and manifest.read_bytes(), bundle, self._ignore, learned, _REVISION)
        return {
            item: f"{item.change.id} {digest(context, item in self.skimmed, item.change.title, len(item.commits))}"
            for item in items
        }

    def _with_diffs(self, items: list[Item], doing: str) -> Iterator[Change]:
        changes = without_ignored(with_diffs(self._repo, [item.change for item in items]), self._repo) if items else ()
        for done, change in enumerate(changes):
            if done % 50 == 49:
                self._report(f"{doing}: {done + 1} of {len(items)}")
            yield change


def _corrected(reading: Reading, correction: "Choice") -> Reading:
    type_, labels = str(correction.type), reading.labels if correction.labels is None else list(correction.labels)
    return replace(reading, type=type_, source="correction", chances={CATEGORY_OF[type_]: 1.0}, labels=labels)


def _evident(item: Item) -> Reading | None:
    """The type that the author declared, or that the paths leave no doubt of."""
    if prefix := parse_prefix(item.change.title):
        return Reading(prefix.type, "author")
    if is_revert(item):  # its words are those of the feature that it takes away
        return Reading("chore", "rule")
    if prefix := prefix_of(item.change):
        return Reading(prefix.type, "author")
    roles = item.roles - {"changelog"}
    if roles - {"asset"} == {"docs"} or (len(roles) == 1 and roles <= _TYPE_OF_ROLE.keys()):
        return Reading(_TYPE_OF_ROLE[max(roles)], "rule")
    return None


def _classify(changes: Iterable[Change], own: "OwnLabels | None", *, quick: bool) -> Iterator[dict[str, Any]]:
    from difflore.tasks.label import label_changes
    from difflore.tasks.notes.names import public_names

    names = {}

    def noting_names(change: Change) -> Change:
        # A label is never guessed from text alone: the settings may exclude an entry by it.
        names[change.id] = *public_names(change.files), own.labels_of(change) if own and not quick else []
        return change

    for label in label_changes(map(noting_names, changes), quick=quick):
        removed, added, labels = names.pop(label.id)
        yield {
            "type": label.type,
            "source": "text" if quick else label.source,
            "chances": {name: round(chance, 3) for name, chance in label.probabilities.items()},
            "removed": removed,
            "added": added,
            "labels": labels,
            "gaps": list(label.incomplete),
        }


def _draft(change: Change, *, plain: bool) -> str:
    from difflore.diffs.account import account_of
    from difflore.tasks.writing.plain import plain_subjects
    from difflore.tasks.writing.subjects import draft_subjects

    if not change.files:
        return ""
    account = account_of(change.files)
    return next(iter(plain_subjects(account) if plain else draft_subjects(account)))
