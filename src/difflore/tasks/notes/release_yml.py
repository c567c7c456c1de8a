"""Reading `.github/release.yml`."""

from typing import Any

from difflore.errors import DiffloreError
from difflore.files import read_text
from difflore.sources.git import Repository
from difflore.tasks.notes.sections import Category, Exclusion, Layout, plain_label

MAX_BYTES = 2**20

_FILES = (".github/release.yml", ".github/release.yaml")


def load_layout(repo: Repository) -> Layout:
    """Read GitHub's release settings from the work tree, or in a bare repository from `HEAD`."""
    root = repo.root
    for name in _FILES:
        if root is None:
            text = repo.ask("cat-file", "blob", f"HEAD:{name}")
        else:
            text = read_text(root / name) if (root / name).is_file() else None
        if text is not None:
            return _parse(text, name)
    return Layout()


def _parse(text: str, name: str) -> Layout:
    import yaml

    if len(text) > MAX_BYTES:
        raise DiffloreError(f"{name} is over the limit of {MAX_BYTES >> 20} MiB")
    try:
        changelog = _table(_table(yaml.load(text, yaml.BaseLoader), "the file").get("changelog"), "changelog")
        categories = [_table(each, "each category") for each in _list(changelog.get("categories"))]
        return Layout(tuple(map(_category, categories)), _exclusion(changelog))
    except yaml.YAMLError as error:
        raise DiffloreError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from error
    except RecursionError as error:
        raise DiffloreError(f"{name} is nested too deeply") from error
    except ValueError as error:
        raise DiffloreError(f"{name}: {error}") from error


def _category(table: dict[str, Any]) -> Category:
    if not (isinstance(table.get("title"), str) and table["title"].strip()):
        raise ValueError("each category needs a title")
    return Category(table["title"].strip(), frozenset(map(plain_label, _texts(table, "labels"))), _exclusion(table))


def _exclusion(parent: dict[str, Any]) -> Exclusion:
    table = _table(parent.get("exclude"), "exclude")
    authors = (each.lower().removeprefix("app/").removesuffix("[bot]") for each in _texts(table, "authors"))
    return Exclusion(frozenset(map(plain_label, _texts(table, "labels"))), frozenset(authors))


def _table(value: object, what: str) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise ValueError(f"{what} must be a mapping")
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _texts(table: dict[str, Any], key: str) -> list[str]:
    values = _list(table.get(key))
    if not all(isinstance(each, str) for each in values):
        raise ValueError(f"{key} must be a list of names")
    return values
