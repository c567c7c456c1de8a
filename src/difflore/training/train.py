"""A recipe to a bundle."""

from pathlib import Path
from typing import Any

from difflore.errors import UsageError, needs_extra
from difflore.files import StrPath, read_text, write_text
from difflore.models.bundle import checksum
from difflore.progress import Report, quiet
from difflore.sources.tables import read_rows
from difflore.training.card import write_card
from difflore.training.corpus import commit_id, read_labels
from difflore.training.recipe import MinedRecipe, Recipe, TitlesRecipe, load_trainer, read_recipe
from difflore.training.recipe_keys import check_files, idle_keys, joined_tables


def train(
    recipe: StrPath,
    output: StrPath | None = None,
    *,
    data: StrPath | None = None,
    clones: StrPath | None = None,
    work: StrPath = "work",
    device: str | None = None,
    progress: Report = quiet,
    warn: Report = quiet,
) -> Path:
    """Train the model that a recipe describes, and return its bundle's folder.

    The changes come from `data`, a mined data set, or from `clones` of the recipe's repositories.
    Checkpoints go to `work`, and the same call resumes from them. `warn` hears of keys that have no effect.
    """
    path, work = Path(recipe), Path(work)
    settings = read_recipe(path)
    if (data is None) == (clones is None):
        raise UsageError("name either a mined data set (--data) or a folder of clones (--clones)")
    if isinstance(settings, TitlesRecipe) and clones is None:
        raise UsageError("titles are learned from pull requests' refs, which a mined data set lacks; give --clones")
    check_files(settings, path)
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
            mined = _data_set(settings, path, data, Path(clones or ""), work, progress, warn)
            if isinstance(settings, Recipe):
                manifest["base"] = {"name": settings.base.name, "licence": settings.base.licence}
            manifest |= trainer(Run(settings, mined, excluded, work, pick_device(device), progress, warn), folder)
        manifest |= {
            "note": settings.data.note,
            "data": {file.name: checksum(file) for file in settings.data.tables},
            "recipe": read_text(path),
        }
        seal(folder, manifest)
        write_text(folder / CARD, write_card(manifest))
    return output


def _data_set(
    recipe: MinedRecipe, path: Path, data: StrPath | None, clones: Path, work: Path, progress: Report, warn: Report
) -> Path:
    """Find or mine the changes, and warn of whatever in the recipe does not bear on them."""
    from difflore.training.dataset import read_columns
    from difflore.training.recipe_data import mine_recipe

    for key, reason in idle_keys(recipe, mines=data is None).items():
        warn(f"{path}: '{key}' has no effect {reason}")
    tables = {(key, file): _ids(key, file) for key, file in joined_tables(recipe)}
    wanted = set().union(*tables.values())
    folder = mine_recipe(recipe.data, wanted, clones, work, progress) if data is None else Path(data)
    held = wanted and wanted.intersection(row["id"] for row in read_columns(folder, "id"))
    for (key, file), ids in tables.items():
        if ids.isdisjoint(held):
            warn(f"{path}: {file} in 'data.{key}' has no effect: {folder} holds none of its commits")
    return folder


def _ids(key: str, file: Path) -> set[str]:
    return set(read_labels([file]) if key == "labels" else map(commit_id, read_rows(file)))
