"""The summarisation paper's recipe."""

from dataclasses import dataclass, field
from typing import Literal

from difflore.training.recipe import MAX_EPOCHS, Data, above_zero, at_most


@dataclass(frozen=True, slots=True)
class Settings:
    """What a bundle needs to run: the decoder's shape, the most `pieces` read of a change, and the beam's width."""

    cell: Literal["lstm", "gru"] = "lstm"
    layers: int = 1
    size: int = 128
    dropout: float = 0.3
    pieces: int = 4
    beams: int = 10

    def __post_init__(self) -> None:
        above_zero(self, "layers", "size", "pieces", "beams")
        at_most(self, layers=32, size=8192)
        if self.dropout >= 1:
            raise ValueError("dropout must be under 1")


@dataclass(frozen=True, slots=True)
class SummariserRecipe:
    """`examples` and `validation` count changes. A token of fewer than `min_count` changes is `<unk>`."""

    task: Literal["summariser"]
    model: Settings = field(default_factory=Settings)
    examples: int | None = None
    validation: int = 700
    min_count: int = 5
    epochs: int = 100
    batch: int = 25
    learning_rate: float = 1e-3
    data: Data = field(default_factory=Data)
    seed: int = 0

    def __post_init__(self) -> None:
        above_zero(self, "examples", "validation", "min_count", "epochs", "batch", "learning_rate")
        at_most(self, epochs=MAX_EPOCHS)
