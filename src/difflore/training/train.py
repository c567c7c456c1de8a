"""A recipe to a bundle."""

from pathlib import Path
from typing import Any

from difflore.errors import UsageError, needs_extra
from difflore.files import StrPath, read_text, write_text
from difflore.models.bundle import checksum
from difflore.progress import Report, quiet
from difflore.sources.tables import read_rows
from difflore.training.card import write_card
from difflore.training.corpus import commit_id
from difflore.training.recipe import MinedRecipe, Recipe, TitlesRecipe, load_trainer, read_recipe


def train(
    recipe: StrPath,
    output: StrPath | None = None,
    *,
    data: StrPath | None = None,
    clones: StrPath | None = None,
    work: StrPath = "work",
    device: str | None = None,
    progress: Report = quiet,
) -> Path:
    """Train the model that a recipe describes, and return its bundle's folder.

    The changes come from `data`, a mined data set, or from `clones` of the recipe's repositories.
    Checkpoints go to `work`, and the same call resumes from them.
    """
    path, work = Path(recipe), Path(work)
    settings = read_recipe(path)
    if (data is None) == (clones is None):
        raise UsageError("name either a mined data set (--data) or a folder of clones (--clones)")
    if isinstance(settings, TitlesRecipe) and clones is None:
        raise UsageError("titles are learned from pull requests' refs, which a mined data set lacks; give --clones")
    with needs_extra("train"):
        from difflore.training.loop import pick_device
        from difflore.training.new_bundle import CARD, new_bundle, seal
        from difflore.training.run import Run

        trainer = load_trainer(settings.task)

    output = work / path.stem if output is None else Path(output)
    if work.resolve().is_relative_to(output.resolve()):
        raise UsageError(f"the bundle replaces {output}, so the work folder must be outside it")
    with new_bundle(output) as folder:
        manifest: dict[str, Any] = {"task": settings.task}
        if isinstance(settings, TitlesRecipe):
            manifest |= trainer(settings, Path(clones or ""), folder, progress)
        else:
            excluded = {commit_id(row) for file in settings.data.exclude for row in read_rows(file)}
            mined = Path(data) if data is not None else _mine(settings, Path(clones or ""), work / "mined", progress)
            if isinstance(settings, Recipe):
                manifest["base"] = {"name": settings.base.name, "licence": settings.base.licence}
            manifest |= trainer(Run(settings, mined, excluded, work, pick_device(device), progress), folder)
        manifest |= {
            "note": settings.data.note,
            "data": {file.name: checksum(file) for file in settings.data.tables},
            "recipe": read_text(path),
        }
        seal(folder, manifest)
        write_text(folder / CARD, write_card(manifest))
    return output


def _mine(recipe: MinedRecipe, clones: Path, output: Path, progress: Report) -> Path:
    from difflore.training.mining.origins import read_clones
    from difflore.training.mining.run import Choice, mine_lists
    from difflore.training.mining.workers import Processes

    lists = recipe.data
    if lists.repositories is None:
        raise UsageError("this recipe lists no repositories; name a mined data set with --data")
    wanted = {commit_id(row) for file in (*lists.labels, *lists.subjects, *lists.grades) for row in read_rows(file)}
    found = read_clones(lists.repositories, clones)
    mine_lists([found], output, Choice({}, wanted, lists.limit), Processes(), progress=progress).raise_failures()
    return output
