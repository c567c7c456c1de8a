"""Fitting one member: every point of its grid, of which the lowest validation loss wins."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import torch

from difflore.models.linear import Floats
from difflore.training.curves import Curve, best_epoch
from difflore.training.loop import Sample
from difflore.training.recipe import Stage
from difflore.training.run import Run
from difflore.training.thesis.network import Ids, Network, States
from difflore.training.thesis.recipe import InputName, Member, ThesisRecipe
from difflore.training.thesis.rows import Rows

Texts = dict[InputName, list[str]]

_MEASURED = 500  # training rows that each epoch is scored on


@dataclass(frozen=True, slots=True)
class Fitted:
    name: str
    settings: dict[str, Any]
    curve: Curve
    network: Network
    rows: Rows[list[Ids]]
    states: States

    @property
    def kept(self) -> dict[str, float]:
        return self.curve[best_epoch(self.curve) - 1]

    def predict(self, rows: list[int]) -> Floats:
        return self.network.predict([self.rows.inputs[row] for row in rows], self.states)


def fit_grid(run: Run[ThesisRecipe], member: Member, sample: Rows[Texts]) -> Iterator[Fitted]:
    """Each point starts from the pre-trained weights."""
    for input_, unfrozen, rate, epochs in product(member.input, member.unfrozen, member.learning_rate, member.epochs):
        name = f"{input_}, {unfrozen} unfrozen, rate {rate:g}, {epochs} epochs"
        torch.manual_seed(run.recipe.seed)
        network = Network(member.encoder, unfrozen, run.device)
        by_change = [texts[input_] for texts in sample.inputs[: member.examples]]
        texts = [text for each in by_change for text in each]
        length = network.choose_length(texts, member.max_tokens)
        run.report(f"{member.encoder} on {name}: {len(texts):,} texts of up to {length} tokens")
        tokens = network.tokenise(texts, length)
        rows = Rows([list(islice(tokens, len(each))) for each in by_change], sample.truth[: member.examples])
        training = rows.training(member.undersample)
        settings = {"input": input_, "unfrozen": unfrozen, "learning_rate": rate, "epochs": epochs}
        settings |= {"length": length, "training": len(training), "validation": len(rows.validation)}
        curve, states = _fit(run, network, rows, training, Stage("authors", epochs, rate, batch=member.batch))
        yield Fitted(name, settings, curve, network, rows, states)


def _fit(
    run: Run[ThesisRecipe], network: Network, rows: Rows[list[Ids]], training: list[int], stage: Stage
) -> tuple[Curve, States]:
    fingerprint = network.fingerprint()
    texts = (ids for each in rows.inputs for ids in each)
    states = network.freeze_once(texts, fingerprint, run.work / "frozen", run.report)

    def loss(batch: list[Sample], device: torch.device) -> torch.Tensor:
        logits = network.logits([tuple(sample.ids) for sample in batch], states)
        return torch.nn.functional.cross_entropy(logits, torch.tensor([each.target for each in batch], device=device))

    def measure(split: str, chosen: list[int]) -> dict[str, float]:
        return rows.measure(split, chosen, network.predict([rows.inputs[row] for row in chosen], states))

    def validate() -> dict[str, float]:
        seen = measure("training", training[:: -(-len(training) // _MEASURED)])
        del seen["training loss"]  # the loop has it for the whole epoch
        return seen | measure("validation", rows.validation)

    samples = [Sample(list(ids), rows.truth[row]) for row in training for ids in rows.inputs[row]]
    return run.fit_best(network.learning, loss, samples, stage, validate, (fingerprint, rows)), states
