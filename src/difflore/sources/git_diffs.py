"""Diffs of commits, trees and the index, read past whatever a shallow or partial clone lacks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from difflore.change import FileDiff, Status
from difflore.diffs.patch import Diff, parse_lines
from difflore.errors import GitError
from difflore.sources.git import Repository

MAX_DIFFED_BYTES = 32 * 2**20  # git calls a larger file binary; its diff would take many times that in memory

_TYPE_HEADING = r"^[ \t]*([a-z]+ )*(class|interface|enum|struct|object|trait|extension|protocol) [A-Z].*"
_KEYWORD_HEADINGS = (
    r"!^[ \t]*(if|for|while|switch|catch|return|else)[ (]",
    r"^[ \t]*([a-z@]+ )*(func|fun|def|function|init)[ *(].*",
    r"^[ \t]*([a-z]+ )*[A-Za-z_#][A-Za-z0-9_]* ?\([^'\"()]*\)(: .*)? \{$",
    r"^[ \t]*(it|test)\(.*",
    _TYPE_HEADING,
    r"^[A-Za-z].*",
)
_TYPED_HEADINGS = (
    r"^[ \t]*(public|private|protected|internal|static|void|Future)[ <][^=;]*\(.*",
    _TYPE_HEADING,
)
_HEADINGS = (
    *("-c", f"core.attributesFile={Path(__file__).with_name('headings.gitattributes')}"),
    *(
        "-c",
        "diff.difflore-keyword.xfuncname=" + "\n".join(f"({p})" if p[0] != "!" else p for p in _KEYWORD_HEADINGS),
    ),
    *("-c", "diff.difflore-typed.xfuncname=" + "\n".join(f"({p})" for p in _TYPED_HEADINGS)),
)
_COMMON = ("-r", "--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
_PATCH = (*_COMMON, "-p", "-M", "-l1000", "--indent-heuristic")
_EACH_COMMIT = ("--root", "--diff-merges=first-parent")
_HEADERS = ("--always", "--encoding=UTF-8", "--format=%x00")
_STATUS: dict[str, Status] = {"A": "added", "D": "deleted"}
_SUBMODULE = "160000"
_MAX_EXCLUDED = 200

SHALLOW = "its parent is missing from this shallow clone, so it has no diff; run git fetch --unshallow"


def commit_diffs(repo: Repository, ids: Sequence[str]) -> Iterator[Diff]:
    """Yield each commit's diff against its first parent, from one git process if nothing is missing."""
    edge = repo.shallow_edge
    diffs = _readable_diffs(repo, [id_ for id_ in ids if id_ not in edge])
    for id_ in ids:
        yield Diff(problems=(SHALLOW,)) if id_ in edge else next(diffs)


def tree_diff(repo: Repository, base: str, head: str) -> Diff:
    return _careful_diff(repo, "diff-tree", base, head)


def staged_diff(repo: Repository) -> Diff:
    if repo.run("rev-parse", "--is-bare-repository") == "true":
        raise GitError("a bare repository has no staged changes")
    if repo.run("ls-files", "--unmerged", "--", ":/"):
        raise GitError("the index has unresolved conflicts; resolve and stage them first")
    base = repo.find("HEAD") or repo.run("hash-object", "-t", "tree", "--stdin")
    return _careful_diff(repo, "diff-index", "--cached", "--ita-invisible-in-index", base)


def changed_paths(repo: Repository, ids: Sequence[str]) -> dict[str, list[str]]:
    """Return the paths that each commit touched, without reading any file's contents."""
    paths: dict[str, list[str]] = {}
    options = ("--stdin", "--always", "--raw", "-z", "--no-renames", *_EACH_COMMIT, *_COMMON)
    fields = iter(repo.run("diff-tree", *options, feed=ids).split("\0")[:-1] if ids else ())
    current: list[str] = []
    for field in fields:
        if field.startswith(":"):
            current.append(next(fields))
        else:
            current = paths[field] = []
    return paths


def _settings(repo: Repository) -> tuple[str, ...]:
    headings = _HEADINGS if repo.headings else ("-c", "core.attributesFile=")
    return (*headings, "-c", f"core.bigFileThreshold={MAX_DIFFED_BYTES}")


def _readable_diffs(repo: Repository, ids: Sequence[str]) -> Iterator[Diff]:
    done, batch = 0, len(ids)
    while done < len(ids):
        try:
            for diff in _stream_diffs(repo, ids[done : done + batch]):
                done += 1
                yield diff
            batch *= 2
        except GitError:
            # Git stops at the first object that it lacks. Small batches keep many restarts cheap.
            yield _careful_diff(repo, "diff-tree", *_EACH_COMMIT, "--no-commit-id", ids[done])
            done, batch = done + 1, 256


def _stream_diffs(repo: Repository, ids: Sequence[str]) -> Iterator[Diff]:
    """Yield a diff only once the next commit, or a clean exit, proves that it is whole."""
    args = (*_settings(repo), "diff-tree", "--stdin", *_HEADERS, *_EACH_COMMIT, *_PATCH)
    headers = 0

    def in_commit(line: str) -> bool:
        nonlocal headers
        headers += line[0] == "\0"
        return line[0] != "\0"

    with repo.stream(*args, feed=ids) as output:
        in_commit(output.readline() or "\n")
        for index in range(len(ids)):
            diff = parse_lines(takewhile(in_commit, output))
            if headers <= index + 1:
                break
            yield diff
    yield diff


def _patch(repo: Repository, command: str, args: Iterable[str], excluded: Iterable[FileDiff] = ()) -> Diff:
    pathspec = [f":(top,exclude,literal){file.path}" for file in excluded]
    with repo.stream(*_settings(repo), command, *_PATCH, *args, "--", *(pathspec and [":/", *pathspec])) as output:
        return parse_lines(output)


def _careful_diff(repo: Repository, command: str, *args: str) -> Diff:
    """Read one diff, marking the files whose contents the clone lacks."""
    try:
        return _patch(repo, command, args)
    except GitError as error:
        reason = str(error)
    try:
        raw = repo.run(command, *_COMMON, "--raw", "-z", "--no-renames", "--no-abbrev", *args, "--")
    except GitError:
        return Diff(problems=(f"its diff cannot be read from this clone ({reason})",))
    blobs = dict(_raw_files(raw))
    present = repo.present({blob for ids in blobs.values() for blob in ids})
    missing = [file for file, ids in blobs.items() if not present.issuperset(ids)]
    if not missing:
        raise GitError(reason)
    files = list(blobs)
    if len(missing) < min(len(blobs), _MAX_EXCLUDED):
        with suppress(GitError):  # a path that is not UTF-8 cannot be named to git again
            files = sorted([*_patch(repo, command, args, missing).files, *missing], key=lambda file: file.path)
    more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
    return Diff(tuple(files), (f"this clone lacks the contents of {missing[0].path}{more}",))


def _raw_files(raw: str) -> Iterator[tuple[FileDiff, list[str]]]:
    """Yield each file of `--raw -z` output, marked unavailable, with the blobs that its diff needs."""
    fields = raw.split("\0")
    for record, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old, new, status = record.lstrip(":\n").split()
        sides = ((old_mode, old), (new_mode, new))
        blobs = [blob for mode, blob in sides if mode != _SUBMODULE and blob.strip("0")]
        yield FileDiff(path, _STATUS.get(status, "modified"), unavailable=True), blobs
