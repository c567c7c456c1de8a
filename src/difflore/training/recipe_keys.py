"""Which of a recipe's keys count in a run, and whether the files that they name are there."""

from dataclasses import fields
from pathlib import Path

from difflore.errors import DiffloreError
from difflore.training.recipe import Base, ClassifierSettings, MinedRecipe, Recipe, TitlesRecipe
from difflore.training.thesis.recipe import FastTextRecipe, Stack, ThesisRecipe

_JOINED = ("labels", "subjects", "grades")
_READ = {
    "classifier": ("labels",),
    "embedder": ("subjects",),
    "fasttext": ("labels",),
    "thesis": ("labels",),
    "writer": ("subjects", "grades"),
}
_UNREAD_OF_BASE = {"classifier": ("vocabulary", "decoder_layers"), "embedder": ("max_tokens", "decoder_layers")}


def check_files(recipe: MinedRecipe | TitlesRecipe, path: Path) -> None:
    for key in (field.name for field in fields(recipe.data)):
        value = getattr(recipe.data, key)
        for file in value if isinstance(value, tuple) else [value]:
            if isinstance(file, Path) and not file.is_file():
                raise DiffloreError(
                    f"{path}: 'data.{key}' names {file}, which is no file; paths are relative to the recipe"
                )


def joined_tables(recipe: MinedRecipe) -> list[tuple[str, Path]]:
    """The tables that the task joins to changes by commit id, each with its key."""
    idle = idle_keys(recipe, mines=True)
    return [(key, file) for key in _JOINED if f"data.{key}" not in idle for file in getattr(recipe.data, key)]


def idle_keys(recipe: MinedRecipe, *, mines: bool) -> dict[str, str]:
    """The keys that are set and have no effect, each with the reason."""
    data, task = recipe.data, recipe.task
    unread = [f"data.{key}" for key in _JOINED if getattr(data, key) and key not in _READ.get(task, ())]
    if isinstance(recipe, Recipe):
        plain = Base(recipe.base.name, recipe.base.licence)
        keys = _UNREAD_OF_BASE.get(task, ())
        unread += [f"base.{key}" for key in keys if getattr(recipe.base, key) != getattr(plain, key)]
        if task != "classifier" and recipe.classifier != ClassifierSettings():
            unread.append("classifier")
    idle = dict.fromkeys(unread, f"in a recipe of the task '{task}'")
    if isinstance(recipe, ThesisRecipe | FastTextRecipe) and data.labels and recipe.source == "authors":
        idle["data.labels"] = 'with source = "authors"'
    if isinstance(recipe, ThesisRecipe) and len(recipe.members) == 1 and recipe.stack != Stack():
        idle["stack"] = "with a single member"
    if not mines:
        unmined = [f"data.{key}" for key in ("repositories", "limit") if getattr(data, key) is not None]
        idle |= dict.fromkeys(unmined, "with --data, which gives the whole data set")
    return idle
