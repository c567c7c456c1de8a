"""The rows of an export, or of a table that someone made like one, as choices."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from difflore.change import COMMIT_ID
from difflore.conventions import CATEGORIES, CATEGORY_OF, TYPE_OF_WORD
from difflore.errors import UsageError
from difflore.files import StrPath
from difflore.sources.tables import Row, read_rows, valid_text
from difflore.tasks.annotations.choice import Choice, timestamp, verdicts

FORMAT = 1
MAX_ROWS = 200_000
_SEPARATOR = re.compile(r"[,;|\r\n]")
_MAX_CELL = 30_000
_ONLY_TYPE = {category: type_ for type_, category in CATEGORY_OF.items() if category != "non-functional"}


def all_rows(path: StrPath, name: str | None = None) -> list[Row]:
    """Read a table that must be in memory whole."""
    rows = list(islice(read_rows(path, name), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise rows[-1].error(f"the file is over the limit of {MAX_ROWS:,} rows; split it")
    return rows


def settled(rows: Iterable[Row]) -> Iterator[Row]:
    """Reduce an export to one labelled row a change, as `verdicts` picks it. Other tables pass through.

    The repository's labels are picked alike, among the choices that judged them.
    A row that does not hold its change gains `sha`.
    """
    exported: list[tuple[Choice, Row]] = []
    for row in rows:
        if row.fields.keys() >= {"id", "annotator", "action"}:
            exported.append((choice_of(row), row))
        else:
            yield row
    row_of = dict(exported)
    choices = sorted(row_of, key=lambda each: each.time)
    judged = verdicts(each for each in choices if each.labels is not None or each.action != "label")
    for choice in verdicts(choices).values():
        labels = list(judged[choice.id].labels or ()) if choice.id in judged else None
        row = row_of[choice]
        fields = {"id": choice.id, "type": choice.type, "category": choice.category, "labels": labels}
        content = {"commits": row.texts("commits")} if "diff" in row.fields else {"sha": choice.id}
        yield replace(row, fields=row.fields | fields | content)


def choice_of(row: Row, annotator: str | None = None) -> Choice:
    if not re.fullmatch(rf"(?:{FORMAT}(?:[.,]0+)?(?:E\+00)?)?", str(row.fields.get("format") or "").strip()):
        raise row.error(f"it is in export format {row.fields['format']} and this difflore reads {FORMAT}")
    action, mode = (row.text(name).strip().lower() for name in ("action", "mode"))
    type_ = _type(row, required=action in ("", "label"))
    try:
        return Choice(
            _id(row),
            row.text("annotator").strip() or annotator or row.required("annotator"),
            "label" if type_ and action in ("", "skip") else action,  # type: ignore[arg-type]
            type_,
            labels_in(row),
            mode or "annotation",  # type: ignore[arg-type]
            _time(row),
        )
    except UsageError as error:
        raise row.error(str(error)) from error


def labels_in(row: Row) -> tuple[str, ...] | None:
    """Read a list, or a cell with one or with names between commas, semicolons or bars. None if it says nothing."""
    value = row.fields.get("labels")
    if isinstance(value, str) and not row.holds_list("labels"):
        if not re.search(r"\[['\"]", value):
            return _names(_SEPARATOR.split(valid_text(value))) or None
        with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):  # pandas writes ['a', 'b']
            row = replace(row, fields={"labels": ast.literal_eval(value[:_MAX_CELL].strip())})
    return None if value is None else _names(row.texts("labels"))


def _names(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, texts))))


def _id(row: Row) -> str:
    value = row.fields.get("id")
    id_ = str(value) if type(value) is int else row.required("sha" if value is None and "sha" in row.fields else "id")
    return id_.lower() if COMMIT_ID.fullmatch(id_.lower()) else id_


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
