"""TOML files checked against dataclasses, so that a typo is an error before any work starts."""

import dataclasses
import re
import types
import typing
from pathlib import Path
from typing import Any, TypeVar

from difflore.errors import DiffloreError
from difflore.files import read_text

T = TypeVar("T")

MAX_TOML_BYTES = 2**20
MAX_KEY_PARTS = 32

_DEEP_KEY = rf"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){{{MAX_KEY_PARTS}}}"""
_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", Path: "a path"}


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    text = read_text(path, limit=MAX_TOML_BYTES)
    if re.search(_DEEP_KEY, text):  # tomllib's time and memory grow with the square of a key's depth
        raise DiffloreError(f"{path} has a key over the limit of {MAX_KEY_PARTS} dotted parts")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise DiffloreError(f"{path} is not valid TOML: {error}") from error
    except RecursionError as error:
        raise DiffloreError(f"{path} is not valid TOML: it is nested too deeply") from error


def build(shape: type[T], table: object, file: Path, key: str = "") -> T:
    """Make the dataclass `shape` from a table. Paths are relative to `file`; numbers are never negative."""
    if not isinstance(table, dict):
        raise DiffloreError(f"{file}: {key.rstrip('.') or 'the settings'} must be a table")
    hints = typing.get_type_hints(shape)
    values = {}
    for name, value in table.items():
        field = name.lower().replace("-", "_")
        if field not in hints:
            raise DiffloreError(f"{file}: unknown setting '{key}{name}'; known are {', '.join(hints)}")
        values[field] = _convert(hints[field], value, file, key + name)
    for each in dataclasses.fields(shape):  # type: ignore[arg-type]
        if each.name not in values and each.default is each.default_factory is dataclasses.MISSING:
            raise DiffloreError(f"{file}: '{key}{each.name}' is missing")
    try:
        return shape(**values)
    except ValueError as error:
        raise DiffloreError(f"{file}: {key}{error}") from error


def _convert(hint: Any, value: object, file: Path, key: str) -> Any:
    origin, args = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return _convert(args[0], value, file, key)
    if origin is tuple:
        return tuple(_convert(args[0], item, file, key) for item in (value if isinstance(value, list) else [value]))
    if origin is typing.Literal:
        if (choice := str(value).strip().lower()) not in args:
            raise DiffloreError(f"{file}: '{key}' must be one of {', '.join(args)}")
        return choice
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return build(hint, value, file, f"{key}.")
    if hint is Path and isinstance(value, str):
        return file.parent / value
    if type(value) is not hint and not (hint is float and type(value) is int):
        raise DiffloreError(f"{file}: '{key}' must be {_NAMES[hint]}")
    if isinstance(value, int | float) and not value >= 0:
        raise DiffloreError(f"{file}: '{key}' must not be negative")
    return value
