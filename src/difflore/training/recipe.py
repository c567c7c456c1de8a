"""Recipes: one TOML file that says how a model is made."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, Protocol

from difflore.errors import DiffloreError
from difflore.schema import build, read_toml

# A task is its recipe's shape and its trainer here, and its two sentences in `card.py`.
_TASKS = {
    "classifier": ("recipe:Recipe", "classifier.train:train_classifier"),
    "embedder": ("recipe:Recipe", "embedder.train:train_embedder"),
    "fasttext": ("thesis.recipe:FastTextRecipe", "thesis.train_baseline:train_fasttext"),
    "summariser": ("summariser.recipe:SummariserRecipe", "summariser.train:train_summariser"),
    "thesis": ("thesis.recipe:ThesisRecipe", "thesis.train:train_thesis"),
    "titles": ("recipe:TitlesRecipe", "titles.train:train_titles"),
    "writer": ("recipe:Recipe", "writer.train:train_writer"),
}


MAX_EPOCHS = 10_000
MAX_SEED = 2**32 - 1


def above_zero(settings: object, *names: str) -> None:
    """A setting with several values needs one at least, and each must pass."""
    for name in names:
        if not (values := _values(settings, name)) or 0 in values:
            raise ValueError(f"{name} must be above 0")


def at_most(settings: object, **limits: float) -> None:
    for name, limit in limits.items():
        if any(value > limit for value in _values(settings, name)):
            raise ValueError(f"{name} must be {limit:,} at most")


def _values(settings: object, name: str) -> tuple[Any, ...]:
    value = getattr(settings, name)
    return value if isinstance(value, tuple) else (value,)


@dataclass(frozen=True, slots=True)
class Data:
    """`repositories` are mined, the newest `limit` commits of each; the other tables join by id."""

    repositories: Path | None = None
    limit: int | None = None
    labels: tuple[Path, ...] = ()
    subjects: tuple[Path, ...] = ()
    grades: tuple[Path, ...] = ()
    exclude: tuple[Path, ...] = ()
    note: str = ""

    @property
    def tables(self) -> tuple[Path, ...]:
        return tuple(filter(None, (self.repositories, *self.labels, *self.subjects, *self.grades, *self.exclude)))


@dataclass(frozen=True, slots=True)
class Base:
    """The pre-trained model, by hub name or folder. The last two settings shrink a writer."""

    name: str
    licence: str
    max_tokens: int = 64
    vocabulary: int | None = None
    decoder_layers: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        above_zero(self, "max_tokens")


@dataclass(frozen=True, slots=True)
class Stage:
    """A run of the training loop over `given` labels or subjects, or over what `authors` wrote.

    With `relative`, each tensor's learning rate is scaled by its size. T5's differ by three orders of magnitude.
    A `linear` schedule warms up and then decays. Unless `dropout` says, it is on for three epochs or more.
    """

    source: Literal["authors", "given"]
    epochs: int
    learning_rate: float
    examples: int | None = None
    batch: int = 32
    relative: bool = False
    optimizer: Literal["adamw", "adam"] = "adamw"
    schedule: Literal["linear", "constant"] = "linear"
    dropout: bool | None = None

    def __post_init__(self) -> None:
        above_zero(self, "epochs", "batch")
        at_most(self, epochs=MAX_EPOCHS)


@dataclass(frozen=True, slots=True)
class ClassifierSettings:
    drop_text: float = 0.08
    drop_diff: float = 0.08
    unsure_weight: float = 0.6
    balance: float = 0.3
    author_weight: float = 0.25
    linear_c: float = 1.5
    min_count: int = 4
    stack_share: float = 0.05

    def __post_init__(self) -> None:
        above_zero(self, "linear_c")
        if self.drop_text + self.drop_diff > 1:
            raise ValueError("drop_text and drop_diff must add up to 1 at most")
        if self.stack_share >= 1:
            raise ValueError("stack_share must be under 1")


@dataclass(frozen=True, slots=True)
class Recipe:
    task: Literal["classifier", "embedder", "writer"]
    base: Base
    stages: tuple[Stage, ...]
    data: Data = Data()
    classifier: ClassifierSettings = ClassifierSettings()
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.stages:
            raise ValueError("stages must not be empty")


@dataclass(frozen=True, slots=True)
class TitlesData:
    repositories: Path
    note: str = ""

    @property
    def tables(self) -> tuple[Path, ...]:
        return (self.repositories,)


@dataclass(frozen=True, slots=True)
class TitlesRecipe:
    """The ranker of pull request titles is fitted from scratch, so it has no base model and no stages."""

    task: Literal["titles"]
    data: TitlesData
    seed: int = 0


class MinedRecipe(Protocol):
    """What every recipe that trains on mined changes has."""

    @property
    def task(self) -> str: ...
    @property
    def data(self) -> Data: ...
    @property
    def seed(self) -> int: ...


def read_recipe(path: Path) -> MinedRecipe | TitlesRecipe:
    table = read_toml(path)
    task = next((str(value).strip().lower() for key, value in table.items() if key.lower() == "task"), None)
    if task not in _TASKS:
        problem = "is missing" if task is None else f"must be one of {', '.join(_TASKS)}"
        raise DiffloreError(f"{path}: 'task' {problem}")
    recipe: MinedRecipe | TitlesRecipe = build(resolve_name(f"difflore.training.{_TASKS[task][0]}"), table, path)
    if recipe.seed > MAX_SEED:
        raise DiffloreError(f"{path}: seed must be {MAX_SEED:,} at most")
    return recipe


def load_trainer(task: str) -> Any:
    """Import the function that writes a task's weights into a folder and returns its part of the manifest."""
    return resolve_name(f"difflore.training.{_TASKS[task][1]}")
