"""The category and type of changes."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Literal

from difflore.change import Change
from difflore.conventions import CATEGORIES, CATEGORY_OF, TYPES, parse_prefix
from difflore.files import StrPath
from difflore.sources.git import Repository
from difflore.sources.targets import Target, read_targets
from difflore.tasks.annotations.corrections import correction_of, read_corrections
from difflore.tasks.learn.location import load_labels

if TYPE_CHECKING:
    from difflore.models.classifier import Classifier
    from difflore.models.classifier_input import Input

    _Prepared = tuple[Change, list[str], tuple[str, "Source"] | Input]

Source = Literal["model", "author", "correction"]

_CHUNK = 128


@dataclass(frozen=True, slots=True)
class Label:
    """`confidence` is the probability of `category`, and `type` the likeliest type within it.

    `incomplete` says what the label had to do without, such as a diff that a shallow clone lacks.
    """

    id: str
    title: str
    category: str
    type: str
    confidence: float
    probabilities: dict[str, float]
    type_probabilities: dict[str, float]
    source: Source
    number: int | None = None
    labels: list[str] = field(default_factory=list)
    incomplete: tuple[str, ...] = ()


def label(
    *targets: Target, repo: StrPath = ".", ignore_prefix: bool = False, model: StrPath | None = None
) -> list[Label]:
    """Label each change that the targets name, in order; with none, `HEAD`.

    A correction wins, and then an author's own type prefix unless `ignore_prefix`. `model` is a bundle's folder.
    """
    repository = Repository(repo)
    changes = read_targets(targets or ["HEAD"], repository)
    return list(label_changes(changes, repo=repository, ignore_prefix=ignore_prefix, model=model))


def label_changes(
    changes: Iterable[Change],
    *,
    repo: Repository | None = None,
    ignore_prefix: bool = False,
    model: StrPath | None = None,
    quick: bool = False,
) -> Iterator[Label]:
    """Label a stream of changes in flat memory. The model loads only if some change needs it.

    `repo` is the repository whose corrections win and whose learned labels fill `Label.labels`.
    `quick` leaves the transformer out: many times faster, and less often right.
    """

    @cache
    def classifier() -> "Classifier":
        from difflore.models.classifier import load_classifier

        return load_classifier(model)

    own = load_labels(repo) if repo else None
    corrections = read_corrections(repo) if repo else {}

    def prepare(change: Change) -> "_Prepared":
        labels = own.labels_of(change, ignore_scope=ignore_prefix) if own else []
        bare = Change(change.id, change.title, number=change.number, incomplete=change.incomplete)
        if correction := correction_of(change, corrections):
            labels = labels if correction.labels is None else list(correction.labels)
            return bare, labels, (str(correction.type), "correction")
        if not ignore_prefix and (prefix := parse_prefix(change.title)):
            return bare, labels, (prefix.type, "author")
        from difflore.models.classifier_input import build_input

        return bare, labels, build_input(change)

    def finish(chunk: "list[_Prepared]") -> list[Label]:
        inputs = [answer for _, _, answer in chunk if not isinstance(answer, tuple)]
        predictions = iter(classifier().predict(inputs, quick=quick).tolist() if inputs else ())
        return [
            _label(change, labels, [float(type_ == answer[0]) for type_ in TYPES], answer[1])
            if isinstance(answer, tuple)
            else _label(change, labels, next(predictions), "model")
            for change, labels, answer in chunk
        ]

    if model is not None:
        classifier()  # a wrong folder is an error even where every title has a prefix
    prepared = map(prepare, changes)
    pending: Future[list[Label]] | None = None
    with ThreadPoolExecutor(1) as pool:  # the model labels one chunk while the next is read
        while chunk := list(islice(prepared, _CHUNK)):
            previous, pending = pending, pool.submit(finish, chunk)
            yield from previous.result() if previous else ()
        yield from pending.result() if pending else ()


def _label(change: Change, labels: list[str], by_type: list[float], source: Source) -> Label:
    types = dict(zip(TYPES, by_type, strict=True))
    categories = {each: sum(p for type_, p in types.items() if CATEGORY_OF[type_] == each) for each in CATEGORIES}
    category = max(CATEGORIES, key=categories.__getitem__)
    return Label(
        id=change.id,
        title=change.title,
        category=category,
        type=max((type_ for type_ in TYPES if CATEGORY_OF[type_] == category), key=types.__getitem__),
        confidence=round(categories[category], 6),
        probabilities={name: round(p, 6) for name, p in categories.items()},
        type_probabilities={name: round(p, 6) for name, p in types.items()},
        source=source,
        number=change.number,
        labels=labels,
        incomplete=change.incomplete,
    )
