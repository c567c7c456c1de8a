"""Which changes and repositories are worth keeping."""

from collections.abc import Iterable
from dataclasses import dataclass

from difflore.change import Change
from difflore.diffs.languages import language_of
from difflore.errors import UsageError

# GitHub's name for each language, and one of its extensions.
_EXTENSIONS = {
    "c": "c",
    "c#": "cs",
    "c++": "cpp",
    "dart": "dart",
    "elixir": "ex",
    "go": "go",
    "java": "java",
    "javascript": "js",
    "kotlin": "kt",
    "lua": "lua",
    "php": "php",
    "python": "py",
    "r": "r",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "shell": "sh",
    "swift": "swift",
    "typescript": "ts",
}
_SPELLINGS = {extension: name for name, extension in _EXTENSIONS.items()} | {"csharp": "c#"}


@dataclass(frozen=True, slots=True)
class Filters:
    """`active` is in months, `min_message` in characters, and `languages` are GitHub's names in lower case."""

    active: int | None = None
    min_message: int = 0
    languages: tuple[str, ...] = ()

    def keeps(self, change: Change) -> bool:
        if len(f"{change.title}\n\n{change.body}".strip()) < self.min_message:
            return False
        chosen = {language_of(f".{_EXTENSIONS[name]}").name for name in self.languages}
        return not chosen or any(language_of(file.path).name in chosen for file in change.files)


def read_filters(active: int | None, min_message: int, languages: str | Iterable[str]) -> Filters:
    if active is not None and not 1 <= active <= 1200:
        raise UsageError("a repository's activity is counted over 1 to 1,200 months")
    words = languages.split(",") if isinstance(languages, str) else languages
    names = {_SPELLINGS.get(name, name) for name in (word.strip().lower() for word in words) if name}
    if unknown := names - _EXTENSIONS.keys():
        raise UsageError(f"language '{min(unknown)}' is none of {', '.join(_EXTENSIONS)}")
    return Filters(active, min_message, tuple(sorted(names)))


NO_FILTERS = Filters()
