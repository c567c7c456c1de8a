"""A repository's settings, from `difflore.toml` or `[tool.difflore]`. None is needed."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from difflore.files import read_text
from difflore.schema import build, read_toml

MessageStyle = Literal["auto", "plain", "conventional", "gitmoji", "numpy"]
MESSAGE_STYLES: tuple[str, ...] = get_args(MessageStyle)

# `[tool.difflore]`, `[tool."difflore"]`, or a key of that name under `[tool]`.
_OUR_TABLE = r"""(?m)tool["']?[ \t]*\.[ \t]*["']?difflore|^[ \t]*["']?difflore["']?[ \t]*(?:\.|=[ \t]*\{)"""


@dataclass(frozen=True, slots=True)
class MessageSettings:
    style: MessageStyle = "auto"
    max_length: int = 72
    body: bool = True

    def __post_init__(self) -> None:
        if not 30 <= self.max_length <= 100:
            raise ValueError("max_length must be from 30 to 100")


@dataclass(frozen=True, slots=True)
class DocsSettings:
    """`skip` holds patterns of pages not to check, and `allow` names, with wildcards, never to report."""

    skip: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class LabelSettings:
    """The forge's label for each category. By default it is found by its name; "" sets none."""

    fix_bugs: str | None = None
    new_features: str | None = None
    documentation: str | None = None
    non_functional: str | None = None


@dataclass(frozen=True, slots=True)
class Config:
    """`ignore` holds patterns, as in `.gitignore`, of files that no command should read."""

    ignore: tuple[str, ...] = ()
    message: MessageSettings = MessageSettings()
    docs: DocsSettings = DocsSettings()
    labels: LabelSettings = LabelSettings()


def load_config(folder: Path) -> Config:
    """Read the settings nearest to `folder`, looking no higher than the top of its repository."""
    folder = folder.resolve()
    for each in (folder, *folder.parents):
        own, project = each / "difflore.toml", each / "pyproject.toml"
        if own.is_file():
            return build(Config, read_toml(own), own)
        if project.is_file() and (table := _table_in(project)) is not None:
            return build(Config, table, project, "tool.difflore.")
        if (each / ".git").exists():
            break
    return Config()


def _table_in(project: Path) -> object:
    """A pyproject.toml that is mid-edit is no concern of ours unless it seems to hold our table."""
    if not re.search(_OUR_TABLE, read_text(project, errors="replace")):
        return None
    tools = read_toml(project).get("tool")
    return tools.get("difflore") if isinstance(tools, dict) else None
