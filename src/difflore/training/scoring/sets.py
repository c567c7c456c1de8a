"""The sets that `evaluate` reads: changes, written out or named by id, each with its right answer."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, groupby
from pathlib import Path

from difflore.change import COMMIT_ID, Change, FileDiff, Hunk, split_message
from difflore.diffs.paths import NULL, path_of_sides
from difflore.errors import DiffloreError, needs_extra
from difflore.sources import history
from difflore.sources.git import Repository
from difflore.sources.records import change_of
from difflore.sources.tables import Row, read_rows
from difflore.tasks.annotations.rows import settled
from difflore.training.corpus import SPLITS, find_clone

_TOKENISED_FILE = re.compile(r"<nl> mmm (?=\S)")
_SPACED = re.compile(r" (?=[.,;:()\[\]])|(?<=[.(\[#@]) |(?<=[/*]) (?=[/*])|(?<=[-=!<>&|+]) (?=[=>&|+])|(?<=: :) ")


def read_set(path: Path, split: str | None, *, subjects: bool = False) -> list[Row]:
    """Return a table's rows, or as rows a mined data set's labelled changes, or those with `subjects` to score."""
    rows = list(_mined_rows(path, split, subjects) if path.is_dir() else settled(read_rows(path)))
    if not (chosen := [row for row in rows if split is None or row.text("split").strip().lower() == split]):
        if rows:  # it may have no such column
            rows[0].required("split")
        kind = "change by a person with a diff and a subject" if subjects and path.is_dir() else "labelled rows"
        raise DiffloreError(f"{path} has no {kind}" + (f" in the split '{split}'" if split else ""))
    return chosen


def other_outputs(rows: Sequence[Row], own: Collection[str]) -> dict[str, list[str]]:
    """What other systems wrote for each row, by system. A set's copies of the `own` systems are passed over."""
    outputs = list(map(_outputs, rows))
    systems = dict.fromkeys(system for each in outputs for system in each if system not in own)
    return {system: [each.get(system, "") for each in outputs] for system in systems}


def _outputs(row: Row) -> dict[str, str]:
    outputs = row.fields.get("outputs") or {}
    if isinstance(outputs, str):  # a cell holds them as JSON
        with suppress(ValueError, RecursionError):
            outputs = json.loads(outputs)
    if not isinstance(outputs, dict) or not all(isinstance(text, str) for text in outputs.values()):
        raise row.error("'outputs' must give a text for each system")
    return outputs


def _mined_rows(folder: Path, split: str | None, subjects: bool) -> Iterator[Row]:
    """These hold no change, only its place, so that a data set need not fit in memory."""
    with needs_extra("mine"):
        from difflore.training import dataset

    if split in SPLITS:
        dataset.require_split(folder, split)
    columns = ("id", "title", "bot", "files") if subjects else ("type",)
    for line, row in enumerate(dataset.read_columns(folder, "split", *columns), 1):
        has_answer = row["files"] and row["title"] and not row["bot"] if subjects else row["type"]
        if has_answer and split in (None, row["split"]):
            answer = {"sha": row["id"]} if subjects else {"type": row["type"]}
            yield Row(answer | {"split": row["split"], "mined": folder}, str(folder), line)


def _mined_changes(folder: Path, rows: list[Row]) -> Iterator[Change]:
    from difflore.training import dataset

    wanted, lines = {row.line for row in rows}, count(1)
    for part in dataset.parts_in(folder):
        if any(kept := [next(lines) in wanted for _ in range(dataset.read_part(part, ["split"]).num_rows)]):
            yield from (example.change for example in dataset.to_examples(dataset.read_part(part).filter(kept)))


def _origin(row: Row) -> Path | str | None:
    """The data set that holds a row's change, or the name of its repository, or None where it is written out."""
    if isinstance(folder := row.fields.get("mined"), Path):
        return folder
    names_commits = row.fields.keys() & {"sha", "head"} and not row.fields.keys() & {"diff", "message"}
    return row.text("repo").strip() if names_commits else None


def changes_of(rows: list[Row], clones: Path | None, *, headings: bool = False) -> Iterator[Change]:
    """Yield each row's change. Rows with `sha`, or `base` and `head`, are read from the clone of their `repo`."""
    for origin, group in groupby(rows, _origin):
        run = list(group)
        if origin is None:
            yield from map(_written_out, run)
        elif isinstance(origin, Path):
            yield from _mined_changes(origin, run)
        else:
            repo = repository_of(run[0], clones, headings=headings)
            if all("sha" in row.fields for row in run):
                yield from history.read_commits(repo, commits_of(run, repo))
            else:
                yield from (_pull(row, repo) for row in run)


def repository_of(row: Row, clones: Path | None, *, headings: bool = False) -> Repository:
    """The clone that a row's `repo` names, or else the current one."""
    name = row.text("repo").strip()
    if name and clones is None:
        raise row.error(f"it names a commit of {name}; give the folder of clones with --clones")
    return Repository(find_clone(clones, name) if name and clones else ".", headings=headings)


def commits_of(rows: list[Row], repo: Repository) -> list[str]:
    """The id of each row's `sha`. Whole ids are looked up together."""
    names = [row.required("sha") for row in rows]
    whole = repo.log("--no-walk", "--ignore-missing", "--stdin", feed=filter(COMMIT_ID.fullmatch, names))
    known = {commit.id for commit in whole}
    return [name if name in known else repo.resolve(name) for name in names]


def _written_out(row: Row) -> Change:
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
