"""Annotations as JSON Lines and CSV: out to `train`, `evaluate`, `learn` and spreadsheets, and back in."""

import csv
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from difflore.change import COMMIT_ID
from difflore.errors import DiffloreError, UsageError
from difflore.files import StrPath, display_name, write_text
from difflore.sources.tables import Row, safe_cell
from difflore.tasks.annotations.choice import Choice, Subject
from difflore.tasks.annotations.rows import FORMAT, all_rows, choice_of
from difflore.tasks.annotations.sources import Source, UnknownChangeError
from difflore.tasks.annotations.store import Store

Format = Literal["jsonl", "csv"]

_COLUMNS = ("id", "type", "category", "labels", "annotator", "action", "mode", "time", "title", "repo", "format")
_RECORD_COLUMNS = ("body", "commits", "diff")
_SPREADSHEET_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+?\d+|#NUM!|\d{15,}(?:[.,]0+)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Imported:
    """Of the rows read, those `added` changed the store and the `unchanged` did not.

    Among the latter, the `outdated` lost to a later choice by the same annotator.
    `absent` counts the commits that this clone lacks, whose rows are kept all the same.
    """

    added: int
    unchanged: int
    outdated: int = 0
    absent: int = 0


def export_text(store: Store, format: Format = "jsonl", *, annotator: str | None = None) -> str:
    """Return the choices that stand, oldest first, for everyone or one annotator."""
    choices, subjects = store.choices(annotator=annotator), store.subjects()  # in this order, none lacks its subject
    rows = [_fields(each, subjects.get(each.id, Subject())) for each in choices]
    if format == "jsonl":
        return "".join(json.dumps(row) + "\n" for row in rows)
    text = io.StringIO()
    text.write("\ufeff")  # without it, Excel reads UTF-8 as a legacy code page
    columns = _COLUMNS + _RECORD_COLUMNS * any("diff" in row for row in rows)
    # Every cell is quoted, so that a spreadsheet that splits at semicolons cannot start a formula inside one.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows([columns, *([_cell(row.get(name)) for name in columns] for row in rows)])
    return text.getvalue()


def export_file(store: Store, path: StrPath, *, annotator: str | None = None) -> None:
    """Write CSV if the name ends in `.csv`, and else JSON Lines."""
    target = Path(path)
    if target.resolve() == store.path.resolve():
        raise UsageError(f"{target} is the store itself; name another file")
    text = export_text(store, "csv" if target.suffix.lower() == ".csv" else "jsonl", annotator=annotator)
    try:
        write_text(target, text)
    except OSError as error:
        raise DiffloreError(f"cannot write {target}: {error.strerror}") from error


def import_file(source: Source, path: StrPath, *, annotator: str | None = None, name: str | None = None) -> Imported:
    """Add a file's choices to the source's store: all of them, or none if a row is wrong.

    The file's suffix gives its format, as in `read_rows`. `annotator` stands in where a row names nobody, and
    `name` is what errors call the file, for one that was uploaded.
    """
    name = name or display_name(path)
    try:
        rows = all_rows(path, name)
    except DiffloreError as error:  # one about the encoding names the path
        raise DiffloreError(str(error).replace(display_name(path), name)) from error
    if not rows:
        raise DiffloreError(f"{name} holds no annotations")
    choices = [choice_of(row, annotator) for row in rows]
    subjects = source.subjects(each.id for each in choices)
    known = len(subjects)
    for choice, row in zip(choices, rows, strict=True):
        if choice.id not in subjects:
            if not (known and COMMIT_ID.fullmatch(choice.id)):  # some commits may be on unfetched branches, but not all
                raise _unknown(row, choice.id)
            subjects[choice.id] = Subject(row.text("title"), row.text("repo"))
    last = {each.key: each for each in sorted(choices, key=lambda each: each.time)}
    # A sheet without the `mode` column says nothing against a correction.
    stated = (choice for choice, row in zip(choices, rows, strict=True) if row.text("mode").strip())
    plain = {each for each in stated if (each.id, each.annotator, True) not in last}
    added, outdated = Store(source.store_path).merge(sorted(last.values(), key=lambda each: each.time), subjects, plain)
    return Imported(added, len(rows) - added, outdated, len(subjects) - known)


def _fields(choice: Choice, subject: Subject) -> dict[str, Any]:
    own = {name: getattr(choice, name) for name in _COLUMNS[:8]}
    return own | {"title": subject.title, "repo": subject.repo, "format": FORMAT} | (subject.record or {})


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else safe_cell(str(value))


def _unknown(row: Row, id_: str) -> DiffloreError:
    if _SPREADSHEET_NUMBER.fullmatch(id_):
        return row.error(f"a spreadsheet turned the id into the number {id_}; format that column as text")
    return row.error(f"{UnknownChangeError(id_)} here; ids must be whole, and of this repository or data set")
