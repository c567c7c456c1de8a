"""Learning a repository's own labels, from examples to the stored file."""

from collections import Counter
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from difflore.errors import DiffloreError, UsageError
from difflore.files import StrPath, display_name
from difflore.models.labeller_input import build_input
from difflore.progress import Report, quiet
from difflore.sources.git import Repository
from difflore.sources.targets import is_url, without_ignored
from difflore.tasks.learn.examples import Examples, from_file, from_scopes
from difflore.tasks.learn.judge import LabelScore, fit_and_judge
from difflore.tasks.learn.location import labels_path
from difflore.tasks.learn.own_labels import OwnLabels, Source
from difflore.tasks.learn.store import MAX_LABELS, write_labels

MIN_EXAMPLES = 20
MIN_EXAMPLES_A_LABEL = 3
EXAMPLES_A_USE = 200  # a label needs one use in so many examples


@dataclass(frozen=True, slots=True)
class Learned:
    """`path` is the file written, or None where no label is on and so nothing was.

    `tested` counts the newest fifth, `rare` the labels with too few examples to try, and `incomplete` the examples
    that lacked part of their diff.
    """

    source: Source
    examples: int
    tested: int
    labels: list[LabelScore]
    rare: int
    incomplete: int
    path: str | None


def learn(
    source: StrPath | None = None, *, repo: StrPath = ".", pulls: bool = False, report: Report = quiet
) -> Learned:
    """Fit the repository's own labels and store them, so that `label` gives them.

    `source` is a file of examples, or the URL of a repository whose labelled pull requests are the examples.
    `pulls` takes those of the clone's remote. With neither, the examples are the commits that have a scope.
    """
    repository = Repository(repo)
    url = str(source) if source is not None and is_url(source) else None
    if url or (pulls and source is None):
        from difflore.sources.forges import forge_of, open_forge
        from difflore.tasks.learn.pulls import from_pulls

        with open_forge(url) if url else forge_of(repository) as forge:
            place = f"merged pull requests with a label in {forge.url}"
            return _learn(repository, "pulls", place, from_pulls(repository, forge, report), report)
    if pulls:
        raise UsageError("--pulls reads a forge, so it cannot go with a file of examples")
    if source is None:
        return _learn(repository, "scopes", "commits with a scope", from_scopes(repository), report)
    examples = from_file(repository, source if source == "-" else repository.path / source)
    return _learn(repository, "file", f"examples in {display_name(source)}", examples, report)


def _learn(repository: Repository, kind: Source, place: str, examples: Examples, report: Report) -> Learned:
    path = labels_path(repository)
    count = len(examples.labels)
    if count < MIN_EXAMPLES:
        hint = "; name a file of examples, or use --pulls" if kind == "scopes" else ""
        hint = "; run git fetch --unshallow" if kind == "scopes" and repository.shallow_edge else hint
        raise DiffloreError(f"found {count} {place}, and learning needs {MIN_EXAMPLES}{hint}")
    names, rare = _names(examples.labels)
    if not names:
        raise DiffloreError(f"no label is used often enough in the {count} {place}")
    inputs, incomplete = [], 0
    for change in without_ignored(examples.changes, repository):
        inputs.append(build_input(change))
        incomplete += bool(change.incomplete)
        report(f"reading example {len(inputs):,} of {count:,}")
    report(f"fitting {len(names)} labels")
    folded = [set(map(_folded, labels)) for labels in examples.labels]
    truth = np.array([[_folded(name) in labels for name in names] for labels in folded])
    labeller, scores = fit_and_judge(inputs, truth, names)
    if on := frozenset(each.label for each in scores if each.on):
        write_labels(path, OwnLabels(kind, labeller, on, frozenset(each.label for each in scores if each.apply)))
    scores.sort(key=lambda each: -each.examples)
    return Learned(kind, count, count // 5, scores, rare, incomplete, str(path) if on else None)


def _folded(name: str) -> str:
    return normalize("NFKC", name).casefold()


def _names(labelled: list[list[str]]) -> tuple[list[str], int]:
    """Return the labels worth trying, each in its commonest spelling, and how many others there are."""
    spellings = Counter(name for labels in labelled for name in labels)
    spelling = {_folded(name): name for name, _ in reversed(spellings.most_common())}
    uses = Counter(name for labels in labelled for name in sorted(set(map(_folded, labels))))
    needed = max(MIN_EXAMPLES_A_LABEL, len(labelled) // EXAMPLES_A_USE)
    names = sorted(spelling[name] for name, count in uses.most_common(MAX_LABELS) if count >= needed)
    return names, len(uses) - len(names)
