"""The thesis's recipes. A setting with several values is searched as a grid."""

from dataclasses import dataclass, field
from typing import Literal

from difflore.training.recipe import MAX_EPOCHS, Data, above_zero, at_most

InputName = Literal["title", "text", "diff", "files"]
Source = Literal["authors", "given", "all"]

MIN_TOKENS = 32


@dataclass(frozen=True, slots=True)
class Member:
    """A linear head on an `encoder`, by hub name or folder, whose last `unfrozen` layers learn too."""

    encoder: str
    licence: str
    input: tuple[InputName, ...]
    unfrozen: tuple[int, ...] = (0,)
    learning_rate: tuple[float, ...] = (1e-3,)
    epochs: tuple[int, ...] = (10,)
    batch: int = 32
    max_tokens: int = 512
    examples: int | None = None
    undersample: bool = False

    def __post_init__(self) -> None:
        above_zero(self, "learning_rate", "epochs", "batch", "examples")
        at_most(self, epochs=MAX_EPOCHS)
        if not (self.input and self.unfrozen):
            raise ValueError("input and unfrozen must not be empty")
        if self.max_tokens < MIN_TOKENS:
            raise ValueError(f"max_tokens must be {MIN_TOKENS} or more")


@dataclass(frozen=True, slots=True)
class Stack:
    """The dense layer over several members' outputs, and which `rows` it learns from."""

    rows: Literal["training", "validation"] = "training"
    learning_rate: float = 1e-3
    epochs: int = 10

    def __post_init__(self) -> None:
        above_zero(self, "learning_rate", "epochs")
        at_most(self, epochs=MAX_EPOCHS)


@dataclass(frozen=True, slots=True)
class ThesisRecipe:
    task: Literal["thesis"]
    members: tuple[Member, ...]
    stack: Stack = Stack()
    source: Source | None = None
    data: Data = field(default_factory=Data)
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.members:
            raise ValueError("members must not be empty")


@dataclass(frozen=True, slots=True)
class FastTextRecipe:
    task: Literal["fasttext"]
    learning_rate: tuple[float, ...] = (0.1,)
    epochs: tuple[int, ...] = (5,)
    word_ngrams: tuple[int, ...] = (1,)
    examples: int | None = None
    undersample: bool = False
    source: Source | None = None
    data: Data = field(default_factory=Data)
    seed: int = 0

    def __post_init__(self) -> None:
        above_zero(self, "learning_rate", "epochs", "word_ngrams", "examples")
        at_most(self, epochs=MAX_EPOCHS, word_ngrams=100, seed=2**31 - 1)


def source_of(recipe: ThesisRecipe | FastTextRecipe) -> Source:
    """Whose labels count. As in the thesis, only the authors' do, unless the recipe says otherwise or names its own."""
    return recipe.source or ("all" if recipe.data.labels else "authors")
