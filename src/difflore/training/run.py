"""What every part of one training run needs to know."""

import hashlib
import random
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

import torch
from typing_extensions import TypeVar

from difflore.progress import Report, quiet
from difflore.training.curves import Curve
from difflore.training.loop import Objective, Sample, Validate, fit
from difflore.training.recipe import MinedRecipe, Recipe, Stage

R = TypeVar("R", bound=MinedRecipe, default=Recipe, covariant=True)


@dataclass(frozen=True, slots=True)
class Run(Generic[R]):
    recipe: R
    data: Path
    excluded: Collection[str]
    work: Path
    device: torch.device
    report: Report
    warn: Report = quiet

    def fit_best(
        self,
        model: torch.nn.Module,
        objective: Objective,
        samples: list[Sample],
        stage: Stage,
        validate: Validate,
        identity: object,
    ) -> Curve:
        """Run one stage, keep the epoch with the lowest validation loss, and return the curve.

        The checkpoint is named after the stage, the seed, the samples and the `repr` of `identity`, which
        holds whatever else decides the result: the model's settings and the validation rows.
        """
        digest = hashlib.sha256(repr((identity, stage, self.recipe.seed)).encode())
        for sample in samples:
            digest.update(repr(sample).encode())
        return fit(
            model,
            objective,
            [samples] * stage.epochs,
            stage,
            checkpoint=self.work / f"{self.recipe.task}-{digest.hexdigest()[:10]}.pt",
            seed=self.recipe.seed,
            device=self.device,
            report=self.report,
            validate=validate,
        )

    def fit_stages(
        self: "Run[Recipe]",
        model: torch.nn.Module,
        objective: Objective,
        samples: Callable[[int, random.Random], list[Sample]],
    ) -> None:
        """Run the recipe's stages; `samples` gives one epoch of the stage with that index.

        A checkpoint's name holds a digest of all that led to it, so a changed recipe or changed data
        retrain from the first stage that they affect.
        """
        digest = hashlib.sha256(repr((self.recipe.base, self.recipe.seed)).encode())
        for index, stage in enumerate(self.recipe.stages):
            rng = random.Random(self.recipe.seed + index)
            epochs = [samples(index, rng) for _ in range(stage.epochs)]
            digest.update(repr(stage).encode())
            for sample in epochs[0]:
                digest.update(repr((sample.ids, sample.target, round(sample.weight, 2))).encode())
            checkpoint = self.work / f"{self.recipe.task}-stage{index + 1}-{digest.hexdigest()[:10]}.pt"
            self.report(f"stage {index + 1}: {len(epochs[0])} examples, {stage.epochs} epochs")
            seed = self.recipe.seed + index
            fit(
                model,
                objective,
                epochs,
                stage,
                checkpoint=checkpoint,
                seed=seed,
                device=self.device,
                report=self.report,
            )
