"""A pull request's labels, set on its forge."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields

from difflore.config import load_config
from difflore.files import StrPath
from difflore.sources.forges import ForgeError
from difflore.sources.forges.forge import EditableForge
from difflore.sources.git import Repository
from difflore.sources.targets import Target
from difflore.tasks.apply.names import Names
from difflore.tasks.apply.ownership import Ownership
from difflore.tasks.apply.pulls import open_pulls, read_pulls
from difflore.tasks.label import Label, label_changes
from difflore.tasks.learn.location import load_labels

MIN_CONFIDENCE = 0.9


@dataclass(frozen=True, slots=True)
class AppliedLabel(Label):
    """`added` and `removed` are the forge's names. `notes` says why a label was not set, one sentence each."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def apply_label(
    *urls: str,
    repo: StrPath = ".",
    dry_run: bool = False,
    sync: bool = False,
    ignore_prefix: bool = False,
    model: StrPath | None = None,
) -> list[AppliedLabel]:
    """Label pull requests on their forge, with labels that the repository already has. Others' choices stand.

    `repo` lends its settings and learned labels. With `sync`, the category labels that the token's account set count
    as difflore's own, and may be replaced. Raises ReadOnlyError if a change is due and the token may not make it.
    """
    return list(applied_labels(urls, repo=repo, dry_run=dry_run, sync=sync, ignore_prefix=ignore_prefix, model=model))


def applied_labels(
    targets: Iterable[Target],
    *,
    repo: StrPath = ".",
    dry_run: bool = False,
    sync: bool = False,
    ignore_prefix: bool = False,
    model: StrPath | None = None,
) -> Iterator[AppliedLabel]:
    """As `apply_label`, yielding each result as soon as it is written."""
    repository, opened = Repository(repo), []
    settings, learned = load_config(repository.path).labels, load_labels(repository)
    for forge, number in open_pulls(targets):
        if not isinstance(forge, EditableForge):
            raise ForgeError(f"{forge.name} has no labels on pull requests, so there is nothing to apply")
        opened.append((forge, number))
    names: dict[str, Names] = {}
    for forge, pull, change in read_pulls(opened, repository):
        (label,) = label_changes([change], repo=repository, ignore_prefix=ignore_prefix, model=model)
        if forge.url not in names:
            names[forge.url] = Names(forge.labels(), settings)
        # Read last, so that what a person did while the model ran is seen.
        present = forge.pull(pull.number).labels
        ownership = Ownership(pull.url, forge.label_events(pull.number), forge.account() if sync else "")
        held_back = learned.held_back(pull.title) if learned else {}
        result = _plan(label, held_back, present, names[forge.url], ownership, forge.exclusive_scope)
        if not dry_run and (result.added or result.removed):
            forge.relabel(pull.number, result.added, result.removed)
            try:
                ownership.note(result.added + result.removed)
            except OSError as error:
                result.notes.append(f"a later run will take these for a person's labels: {error}")
        yield result


def _plan(
    label: Label,
    held_back: dict[str, str],
    present: tuple[str, ...],
    names: Names,
    ownership: Ownership,
    scope_of: Callable[[str], str],
) -> AppliedLabel:
    result = AppliedLabel(**{each.name: getattr(label, each.name) for each in fields(Label)})
    # An account may also set labels that are none of difflore's business.
    own = [name for name in present if ownership.noted(name) or (ownership.owns(name) and names.category_of(name))]
    theirs = [name for name in present if name not in own]
    wanted = _category_labels(result, names, own, theirs)
    for learned in label.labels:
        if learned in held_back:
            result.notes.append(held_back[learned])
        elif not (name := names.of_learned(learned)):
            result.notes.append(f"the repository has no label '{learned}'")
        elif names.category_of(name):  # these have a threshold and settings of their own
            if name not in (*wanted, *present):
                result.notes.append(f"'{name}' is a category's label, so being learned does not set it")
        elif name in own or not (names.declares_kind(name) and any(map(names.declares_kind, theirs))):
            wanted.append(name)
    # On some forges, a label pushes out the others of its scope.
    taken = {scope_of(name): name for name in present if name in theirs or name in wanted}
    for name in dict.fromkeys(name for name in wanted if name not in present):
        if ownership.refused(name):
            result.notes.append(f"someone removed '{name}', and that stands")
        elif (scope := scope_of(name)) and taken.setdefault(scope, name) != name:
            result.notes.append(f"'{name}' would replace '{taken[scope]}'")
        else:
            result.added.append(name)
    result.removed.extend(name for name in own if name not in wanted)
    return result


def _category_labels(result: AppliedLabel, names: Names, own: list[str], theirs: list[str]) -> list[str]:
    """The category's labels that should be on the pull request. The reason for none goes into the notes."""
    # A label that still fits stays when the model grows less sure, so that it does not come and go.
    fitting = [name for name in own if names.category_of(name) == result.category]
    if chosen := next(filter(names.declares_kind, theirs), None):
        result.notes.append(f"it already has '{chosen}', and that stands")
        return fitting
    if result.confidence < MIN_CONFIDENCE:
        result.notes.append(f"{result.category} is {int(result.confidence * 100)}% sure, below {MIN_CONFIDENCE:.0%}")
        return fitting
    # The threshold was measured for categories, so only a type that the author declared gets a label of its own.
    name, why_not = names.of_category(result.category, result.type if result.source == "author" else "")
    if not name:
        result.notes.append(why_not)
    return [name] if name else []
