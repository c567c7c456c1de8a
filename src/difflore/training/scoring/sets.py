"""The sets that `evaluate` reads: changes, written out or named by id, each with its right answer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from difflore.change import Change, FileDiff, Hunk, split_message
from difflore.diffs.paths import NULL, path_of_sides
from difflore.errors import DiffloreError, needs_extra
from difflore.sources import history
from difflore.sources.git import Repository
from difflore.sources.records import change_of
from difflore.sources.tables import Row, read_rows
from difflore.tasks.annotations.rows import settled
from difflore.training.corpus import find_clone

_TOKENISED_FILE = re.compile(r"<nl> mmm (?=\S)")
_SPACED = re.compile(r" (?=[.,;:()\[\]])|(?<=[.(\[#@]) |(?<=[/*]) (?=[/*])|(?<=[-=!<>&|+]) (?=[=>&|+])|(?<=: :) ")


def read_set(path: Path, split: str | None) -> list[Row]:
    """Return a table's rows, or a mined data set's labelled changes as rows."""
    rows = list(_mined_rows(path, split) if path.is_dir() else settled(read_rows(path)))
    rows = [row for row in rows if split is None or row.text("split").strip().lower() == split]
    if not rows:
        raise DiffloreError(f"{path} has no labelled rows" + (f" in the split '{split}'" if split else ""))
    return rows


def _mined_rows(folder: Path, split: str | None) -> Iterator[Row]:
    with needs_extra("mine"):
        from difflore.training import dataset

    for line, example in enumerate(dataset.read_examples(folder), 1):
        if example.type and split in (None, example.split):
            yield Row({"change": example.change, "type": example.type, "split": example.split}, str(folder), line)


def _names_commits(row: Row) -> bool:
    return not any(name in row.fields for name in ("diff", "message")) and ("sha" in row.fields or "head" in row.fields)


def changes_of(rows: list[Row], clones: Path | None, *, headings: bool = False) -> Iterator[Change]:
    """Yield each row's change. Rows with `sha`, or `base` and `head`, are read from the clone of their `repo`."""
    for name, group in groupby(rows, lambda row: row.text("repo") if _names_commits(row) else None):
        run = list(group)
        if name is None:
            yield from map(_written_out, run)
            continue
        if name and clones is None:
            raise run[0].error(f"it names a commit of {name}; give the folder of clones with --clones")
        repo = Repository(find_clone(clones, name) if name and clones else ".", headings=headings)
        if all("sha" in row.fields for row in run):
            yield from history.read_commits(repo, [repo.resolve(row.required("sha")) for row in run])
        else:
            yield from (_pull(row, repo) for row in run)


def _written_out(row: Row) -> Change:
    if isinstance(mined := row.fields.get("change"), Change):
        return mined
    if " <nl> " in (diff := row.text("diff")) and "\n" not in diff.strip():
        return Change(id=row.text("sha"), files=tuple(_tokenised_files(diff)))
    return change_of(row)


def _tokenised_files(diff: str) -> Iterator[FileDiff]:
    """Read MCMD's form, with a space around every symbol, as far as the spacing can be undone."""
    for section in _TOKENISED_FILE.split(f"<nl> {diff}")[1:]:
        old, new, *lines = (line.strip() for line in f"{section} <nl>".split("<nl>"))
        old, new = old.replace(" ", ""), new.removeprefix("ppp").replace(" ", "")
        marked = [
            line[0] + _SPACED.sub("", line[1:].strip()) if line[:1] in ("+", "-") else f" {_SPACED.sub('', line)}"
            for line in lines
        ]
        yield FileDiff(
            path_of_sides(old, new),
            "added" if old == NULL else "deleted" if new == NULL else "modified",
            added=sum(line[0] == "+" for line in marked),
            removed=sum(line[0] == "-" for line in marked),
            hunks=(Hunk(1, 1, "", "\n".join(marked)),),
        )


def _pull(row: Row, repo: Repository) -> Change:
    base, head = (repo.resolve(row.required(name)) for name in ("base", "head"))
    change = history.read_branch(repo, base, head, f"{base}...{head}")
    if row.text("title"):
        return replace(change, title=row.text("title"), body=row.text("body").replace("\r\n", "\n"))
    if row.text("merge"):
        title, body = split_message(split_message(repo.commits([repo.resolve(row.text("merge"))])[0].message)[1])
        return replace(change, title=title, body=body)
    return change
