"""The Parquet data set of raw changes: its schema, and rows to and from `Change`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from difflore.change import Change, FileDiff, Hunk
from difflore.errors import DiffloreError
from difflore.files import replacing
from difflore.sources.forges import Issue

FORMAT = b"1"
_FORMAT_KEY = b"difflore.dataset"

_TEXT, _INT, _FLAG = pa.string(), pa.int64(), pa.bool_()
_HUNK = pa.struct({"old_start": _INT, "new_start": _INT, "heading": _TEXT, "text": _TEXT})
_FILE = pa.struct(
    dict.fromkeys(("path", "status", "old_path", "old_mode", "new_mode"), _TEXT)
    | {"added": _INT, "removed": _INT, "hunks": pa.list_(_HUNK), "binary": _FLAG, "unavailable": _FLAG}
)
_ISSUE = pa.struct({"number": _INT, "title": _TEXT, "body": _TEXT, "labels": pa.list_(_TEXT)})
SCHEMA = pa.schema(
    dict.fromkeys(("repo", "split", "id", "kind", "title", "body", "branch", "author", "date"), _TEXT)
    | dict.fromkeys(("commits", "commit_ids", "incomplete"), pa.list_(_TEXT))
    | {"number": _INT, "files": pa.list_(_FILE), "bot": _FLAG}
    | {"author_type": _TEXT, "type": _TEXT, "label_source": _TEXT, "unsure": _FLAG}
    | {"labels": pa.list_(_TEXT), "issues": pa.list_(_ISSUE)},
    metadata={_FORMAT_KEY: FORMAT},
)


@dataclass(frozen=True, slots=True)
class Example:
    """A mined change. `label_source` says whether `type` is from a labels `file`, the `author` or the `forge`."""

    change: Change
    repo: str
    split: str
    bot: bool = False
    author_type: str | None = None
    type: str | None = None
    label_source: str | None = None
    unsure: bool = False
    labels: tuple[str, ...] = ()
    issues: tuple[Issue, ...] = ()


def _columns(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def to_table(examples: list[Example]) -> pa.Table:
    rows = []
    for example in examples:
        files = [_columns(file) | {"hunks": list(map(_columns, file.hunks))} for file in example.change.files]
        issues = list(map(_columns, example.issues))
        rows.append(_columns(example) | _columns(example.change) | {"files": files, "issues": issues})
    return pa.Table.from_pylist(rows, SCHEMA)


def write_part(table: pa.Table, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:  # Arrow opens only paths that are UTF-8
        pq.write_table(table, file, compression="zstd", write_page_checksum=True)


def parts_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("part-*.parquet"), key=lambda part: (len(part.name), part.name))


def read_part(part: Path, columns: list[str] | None = None) -> pa.Table:
    try:
        with part.open("rb") as file:
            table = pq.ParquetFile(file, page_checksum_verification=True).read(columns, use_threads=False)
    except (pa.ArrowException, OSError) as error:
        reason = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise DiffloreError(f"{part} is damaged or cannot be read: {reason}") from error
    if (table.schema.metadata or {}).get(_FORMAT_KEY) != FORMAT:
        raise DiffloreError(f"{part} is not in data set format {FORMAT.decode()}")
    return table


def read_parts(folder: Path, columns: list[str] | None = None) -> Iterator[pa.Table]:
    if not (parts := parts_in(folder)):
        raise DiffloreError(f"{folder} holds no data set; make one with difflore mine")
    for part in parts:
        yield read_part(part, columns)


def read_columns(folder: Path, *columns: str) -> Iterator[dict[str, Any]]:
    """Yield some columns of every row, without reading the diffs."""
    for table in read_parts(folder, list(columns)):
        yield from table.to_pylist()


def require_split(folder: Path, split: str) -> None:
    if split not in (splits := {row["split"] for row in read_columns(folder, "split")}):
        share = {"dev": ", or with a higher --dev-share", "train": ", or with a lower --dev-share"}.get(split, "")
        raise DiffloreError(
            f"{folder} has no {split} split: its repositories are all in {' or '.join(sorted(splits))}; "
            f"mine into a new folder with one listed as {split} in the table's 'split' column{share}"
        )


def to_examples(table: pa.Table) -> Iterator[Example]:
    for row in table.to_pylist():
        row["files"] = [
            FileDiff(**file | {"hunks": tuple(Hunk(**hunk) for hunk in file["hunks"])}) for file in row["files"]
        ]
        values = {field.name: row.pop(field.name) for field in fields(Change)}
        change = Change(**{name: tuple(v) if isinstance(v, list) else v for name, v in values.items()})  # type: ignore[arg-type]
        issues = (Issue(**issue | {"labels": tuple(issue["labels"])}) for issue in row.pop("issues", None) or ())
        yield Example(change, **row | {"labels": tuple(row.get("labels") or ()), "issues": tuple(issues)})


def read_examples(folder: Path, ids: Collection[str] | None = None) -> Iterator[Example]:
    """Yield the rows with the given ids, or all, holding one part in memory at a time."""
    wanted = None if ids is None else set(ids)
    for table in read_parts(folder):
        if wanted is not None:
            table = table.filter([id_ in wanted for id_ in table["id"].to_pylist()])
        yield from to_examples(table)
