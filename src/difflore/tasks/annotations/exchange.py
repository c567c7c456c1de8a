"""Annotations as JSON Lines and CSV: out to `train`, `evaluate`, `learn` and spreadsheets, and back in."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from difflore.conventions import CATEGORIES, CATEGORY_OF, TYPE_OF_WORD
from difflore.errors import DiffloreError, UsageError
from difflore.files import StrPath, display_name, write_text
from difflore.sources.tables import Row, read_rows, safe_cell, valid_text
from difflore.tasks.annotations.choice import Choice, Subject, timestamp, verdicts
from difflore.tasks.annotations.sources import Source, UnknownChangeError
from difflore.tasks.annotations.store import Store

Format = Literal["jsonl", "csv"]

FORMAT = 1
_COLUMNS = ("id", "type", "category", "labels", "annotator", "action", "mode", "time", "title", "repo", "format")
_RECORD_COLUMNS = ("body", "commits", "diff")
_SPREADSHEET_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+?\d+|#NUM!|\d{15,}(?:[.,]0+)?", re.IGNORECASE)
_ONLY_TYPE = {category: type_ for type_, category in CATEGORY_OF.items() if category != "non-functional"}


@dataclass(frozen=True, slots=True)
class Imported:
    """Of the rows read, those `added` changed the store; the `unchanged` were there already, or are outdated."""

    added: int
    unchanged: int


def export_text(store: Store, format: Format = "jsonl", *, annotator: str | None = None) -> str:
    """Return the choices that stand, oldest first, for everyone or one annotator."""
    subjects = store.subjects()
    rows = [_fields(each, subjects.get(each.id, Subject())) for each in store.choices(annotator=annotator)]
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
    rows = list(read_rows(path, name))
    if not rows:
        raise DiffloreError(f"{name or display_name(path)} holds no annotations")
    choices, subjects = [], {}
    for row in rows:
        choice = choice_of(row, annotator)
        if choice.id not in subjects:
            subjects[choice.id] = _subject(row, choice.id, source)
        choices.append(choice)
    last = {(each.id, each.annotator, each.corrects): each for each in sorted(choices, key=lambda each: each.time)}
    added = Store(source.store_path).merge(sorted(last.values(), key=lambda each: each.time), subjects)
    return Imported(added, len(rows) - added)


def settled(rows: Iterable[Row]) -> Iterator[Row]:
    """Reduce an export to one labelled row a change, as `verdicts` picks it. Other tables pass through."""
    exported: list[tuple[Choice, Row]] = []
    for row in rows:
        if row.fields.keys() >= {"id", "annotator", "action"}:
            exported.append((choice_of(row), row))
        else:
            yield row
    row_of = dict(exported)
    for choice in verdicts(sorted(row_of, key=lambda each: each.time)).values():
        labels = None if choice.labels is None else list(choice.labels)
        fields = {"id": choice.id, "type": choice.type, "category": choice.category, "labels": labels}
        yield replace(row_of[choice], fields=row_of[choice].fields | fields)


def choice_of(row: Row, annotator: str | None = None) -> Choice:
    if str(row.fields.get("format") or FORMAT).strip().removesuffix(".0") != str(FORMAT):
        raise row.error(f"it is in export format {row.fields['format']} and this difflore reads {FORMAT}")
    action, mode = (row.text(name).strip().lower() for name in ("action", "mode"))
    type_ = _type(row, required=action in ("", "label"))
    try:
        return Choice(
            _id(row),
            row.text("annotator").strip() or annotator or row.required("annotator"),
            "label" if type_ and action in ("", "skip") else action,  # type: ignore[arg-type]
            type_,
            _labels(row),
            mode or "annotation",  # type: ignore[arg-type]
            _time(row),
        )
    except UsageError as error:
        raise row.error(str(error)) from error


def _fields(choice: Choice, subject: Subject) -> dict[str, Any]:
    own = {name: getattr(choice, name) for name in _COLUMNS[:8]}
    return own | {"title": subject.title, "repo": subject.repo, "format": FORMAT} | (subject.record or {})


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else safe_cell(str(value))


def _id(row: Row) -> str:
    value = row.fields.get("id")
    return str(value) if type(value) is int else row.required("sha" if value is None and "sha" in row.fields else "id")


def _type(row: Row, *, required: bool) -> str | None:
    word, category = (row.text(name).strip().lower() for name in ("type", "category"))
    if category not in ("", *CATEGORIES):
        raise row.error(f"the category '{category}' is none of {', '.join(CATEGORIES)}")
    if not word and required:
        return _ONLY_TYPE.get(category) or row.required("type")
    type_ = TYPE_OF_WORD.get(word, word)
    if category and CATEGORY_OF.get(type_, category) != category:
        raise row.error(f"the type '{word}' is not in the category '{category}'; change both, or empty the category")
    return type_ or None


def _labels(row: Row) -> tuple[str, ...] | None:
    """A list, or in a cell a JSON list or names between commas or semicolons."""
    value = row.fields.get("labels")
    if isinstance(value, str) and not row.holds_list("labels"):
        return tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[,;\n]", valid_text(value)))))) or None
    return None if value is None else tuple(dict.fromkeys(each.strip() for each in row.texts("labels")))


def _time(row: Row) -> str:
    """A row without a time is decided now."""
    if not (text := row.text("time").strip()):
        return timestamp()
    try:
        moment = datetime.fromisoformat(text.upper())
        if not 1970 <= moment.year < 9000:
            raise ValueError(text)
    except ValueError as error:
        raise row.error(f"the time '{text}' is not written as 2026-01-31T09:30:00Z; restore or empty it") from error
    return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))


def _subject(row: Row, id_: str, source: Source) -> Subject:
    try:
        return source.subject(id_)
    except UnknownChangeError as error:
        if _SPREADSHEET_NUMBER.fullmatch(id_):
            raise row.error(f"a spreadsheet turned the id into the number {id_}; format that column as text") from error
        raise row.error(f"{error} here; ids are whole, and of this repository or data set") from error
