"""A repository's pull request template, from where GitHub, GitLab and Gitea look for one."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from difflore.errors import DiffloreError
from difflore.files import StrPath, read_text
from difflore.sources.git import Repository

MAX_TEMPLATE = 65_536

_FOLDERS = (".github", ".gitlab", ".gitea", "", "docs")
_SINGLE = re.compile(r"(?:[^/]+/)?pull_request_template(?:\.(?:md|markdown|txt))?")
_SET = re.compile(r"(?:[^/]+/)?(?:pull_request_template|merge_request_templates)")
_FRONT_MATTER = re.compile(r"\A---\n(?:(?:name|about|title|labels|assignees|ref):.*\n(?:[ -] .*\n)*)+---\n")


def read_template(repo: Repository, choice: StrPath | None = None) -> str:
    """Return the default template, or "" if there is none. `choice` is a file, or the name of one of several."""
    if choice is not None and (repo.path / choice).is_file():
        return _tidy(read_text(repo.path / choice), str(choice))
    paths = sorted(_in_work_tree(repo.root) if repo.root else _in_head(repo), key=_precedence)
    path = _default(paths) if choice is None else _named(paths, str(choice))
    if path is None:
        return ""
    return _tidy(read_text(repo.root / path) if repo.root else repo.run("cat-file", "blob", f"HEAD:{path}"), path)


def _default(paths: list[str]) -> str | None:
    defaults = (path for path in paths if _SINGLE.fullmatch(path.lower()) or _stem(path) == "default")
    return next(defaults, paths[0] if len(paths) == 1 else None)


def _named(paths: list[str], name: str) -> str:
    for path in paths:
        if name.lower() in (_stem(path), path.lower().rpartition("/")[2]):
            return path
    known = f"; this repository has {', '.join(map(_stem, paths))}" if paths else ""
    raise DiffloreError(f"no template or file named '{name}'{known}")


def _stem(path: str) -> str:
    return PurePosixPath(path).stem.lower()


def _folder(path: str) -> str:
    top, slash, _ = path.lower().partition("/")
    return top if slash and not _SET.fullmatch(top) else ""


def _precedence(path: str) -> tuple[int, int, str]:
    return _FOLDERS.index(_folder(path)), path.count("/"), path


def _is_template(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    named = _SINGLE.fullmatch(path.lower()) or (_SET.fullmatch(folder) and name.endswith((".md", ".txt")))
    return bool(named) and _folder(path) in _FOLDERS


def _in_work_tree(root: Path) -> Iterator[str]:
    """A link that leaves the repository is no template: it could put any of the user's files in a description."""
    folders = [root, *(each for each in root.iterdir() if each.name.lower() in _FOLDERS and each.is_dir())]
    entries = [each for folder in folders for each in folder.iterdir()]
    entries += [
        file for each in entries if _SET.fullmatch(each.name.lower()) and each.is_dir() for file in each.iterdir()
    ]
    top = root.resolve()
    for entry in entries:
        path = entry.relative_to(root).as_posix()
        if _is_template(path) and entry.is_file():
            target = entry.resolve()
            if target.is_relative_to(top) and not target.is_relative_to(top / ".git"):
                yield path


def _in_head(repo: Repository) -> Iterator[str]:
    for entry in (repo.ask("ls-tree", "-r", "--full-tree", "-z", "HEAD") or "").split("\0"):
        path = entry.partition("\t")[2]
        if entry.startswith("100") and _is_template(path):
            yield path


def _tidy(text: str, name: str) -> str:
    if len(text) > MAX_TEMPLATE:
        raise DiffloreError(f"{name} is over the limit of {MAX_TEMPLATE:,} characters; leave it out with --no-template")
    return _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))).strip()
