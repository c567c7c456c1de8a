"""Rows of the JSON Lines, CSV and TSV files that users keep."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from difflore.errors import DiffloreError
from difflore.files import MAX_FILE_BYTES, StrPath, display_name, lines_of, read_text

# What a spreadsheet would run as a formula, however many apostrophes already guard it.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@\uff1d\uff0b\uff0d\uff20])")
_MAX_PREAMBLE = 6
_COLUMN = r'(?i)(?:^|[,;\t|]) *"?(?:{})"? *(?:[,;\t|]|\r?$)'
_ID_COLUMN = re.compile(_COLUMN.format("id|sha"))
_OTHER_COLUMN = re.compile(_COLUMN.format("title|body|message|diff|repo|query|source|type|labels?"))
_SEPARATOR_HINT = re.compile(r'"?sep=."?\r?', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Row:
    """The fields of one row, by lower-case name, and where it stands in its file."""

    fields: dict[str, Any]
    file: str
    line: int
    unit: str = "line"

    def error(self, problem: str) -> DiffloreError:
        return DiffloreError(f"{self.file}, {self.unit} {self.line}: {problem}")

    def text(self, name: str) -> str:
        """Return a text field; an absent or null one is empty."""
        value = self.fields.get(name)
        if not isinstance(value, str | None):
            raise self.error(f"'{name}' must be text")
        return valid_text(value or "")

    def holds_list(self, name: str) -> bool:
        return isinstance(_unpacked(self.fields.get(name)), list)

    def texts(self, name: str) -> list[str]:
        """Return a list of texts, which a cell holds as JSON; an absent one is empty."""
        value = _unpacked(self.fields.get(name)) or []
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise self.error(f"'{name}' must be a list of texts")
        return list(map(valid_text, value))

    def required(self, name: str) -> str:
        if value := self.text(name).strip():
            return value
        has = "" if name in self.fields else f"; the fields are {', '.join(map(repr, self.fields))}"
        raise self.error(f"'{name}' is missing{has}")


def _unpacked(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def safe_cell(text: str) -> str:
    """Guard a cell with an apostrophe where a spreadsheet would run it. `read_rows` takes the guard off again."""
    return f"'{text}" if _FORMULA.match(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def valid_text(text: str) -> str:
    """JSON can spell half of a surrogate pair, which nothing downstream can encode."""
    return text.encode(errors="replace").decode()


def read_rows(path: StrPath, name: str | None = None) -> Iterator[Row]:
    """Read a `.csv` or `.tsv` file with a header; under any other name, JSON Lines or one JSON array.

    `name` is what rows and errors call the file.
    """
    name, text = name or display_name(path), read_text(path)
    if Path(path).suffix.lower() in (".csv", ".tsv"):
        rows, unit = _delimited_rows(text, name), "line"
    elif text.lstrip().startswith("["):
        rows, unit = _array_rows(text, name), "record"
    else:
        rows, unit = _json_rows(text, name), "line"
    for number, fields in rows:
        yield Row({key.strip().lower(): value for key, value in fields.items()}, name, number, unit)


def _array_rows(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DiffloreError(f"{name} is neither JSON Lines nor a JSON array ({error})") from error
    if not all(isinstance(record, dict) for record in records):
        raise DiffloreError(f"{name} is an array of something other than JSON objects")
    return enumerate(records, 1)


def _json_rows(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines_of(text), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too large or too deeply nested")
            raise DiffloreError(f"{name}, line {number}: not one JSON object a line ({reason})") from error
        if not isinstance(fields, dict):
            raise DiffloreError(f"{name}, line {number}: not one JSON object a line")
        yield number, fields


def _without_preamble(text: str) -> str:
    """Blank Excel's `sep=;` line, and a title that a spreadsheet put above a header with an `id` or `sha`."""
    lines = text.split("\n", _MAX_PREAMBLE + 1)
    header = next((at for at, line in enumerate(lines[: _MAX_PREAMBLE + 1]) if _ID_COLUMN.search(line)), 0)
    if any(map(_OTHER_COLUMN.search, lines[:header])):  # the word was in a row of a table without ids
        header = 0
    header = max(header, bool(_SEPARATOR_HINT.fullmatch(lines[0])))
    return "\n".join([""] * header + lines[header:]) if header else text


def _delimited_rows(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    csv.field_size_limit(MAX_FILE_BYTES)
    text = _without_preamble(text)
    delimiter = max(",\t;|", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(lines_of(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = (row for row in reader if any(cell.strip() for cell in row))
    try:
        header = next(rows, [])
        for row in rows:
            if any(row[len(header) :]):
                raise DiffloreError(f"{name}, line {reader.line_num}: more fields than the header names")
            yield reader.line_num, dict(zip(header, map(_unguarded, row), strict=False))
    except csv.Error as error:
        raise DiffloreError(f"{name}, line {reader.line_num}: {error}") from error
