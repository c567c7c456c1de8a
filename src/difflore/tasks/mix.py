"""The mix of categories over time."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from difflore.conventions import CATEGORIES, CATEGORY_OF, parse_prefix
from difflore.tasks.annotations.corrections import correction_of
from difflore.tasks.annotations.queue import Queue

MAX_PERIODS = 60


@dataclass(frozen=True, slots=True)
class Mix:
    """Counts by category in each day, week, month, quarter or year, oldest first, and in all (`totals`).

    `unread` changes are in no count, since the model has not reached them. Undated ones are only in `totals`.
    """

    unit: str
    periods: dict[str, dict[str, int]]
    totals: dict[str, int]
    unread: int


def category_mix(queue: Queue) -> Mix:
    """As in `label`, a correction wins over an author's prefix, and that over the model."""
    corrections = queue.store.corrections()
    by_day: defaultdict[str, Counter[str]] = defaultdict(Counter)
    unread = 0
    for change in queue.source.listing:
        answer = correction_of(change, corrections) or parse_prefix(change.title) or queue.predictions.known(change.id)
        if answer and answer.type:
            by_day[change.date[:10]][CATEGORY_OF[answer.type]] += 1
        else:
            unread += 1
    totals = _in_order(sum(by_day.values(), Counter()))
    days = {day: counts for text, counts in by_day.items() if (day := _day(text))}
    if not days:
        return Mix("", {}, totals, unread)
    first, last = min(days), max(days)
    unit = next((unit for unit, length in _LENGTHS.items() if (last - first).days < length * MAX_PERIODS), "year")
    # One commit with a broken clock must not flatten the chart, so years are listed only where they hold changes.
    span = sorted(days) if unit == "year" else (first + timedelta(n) for n in range((last - first).days + 1))
    periods: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for day in span:
        periods[_period(day, unit)].update(days.get(day, {}))
    return Mix(unit, {name: _in_order(counts) for name, counts in periods.items()}, totals, unread)


_LENGTHS = {"day": 1, "week": 7, "month": 30, "quarter": 91}


def _period(day: date, unit: str) -> str:
    if unit == "quarter":
        return f"{day.year} Q{(day.month + 2) // 3}"
    start = day - timedelta(day.weekday()) if unit == "week" else day
    return start.isoformat()[: {"year": 4, "month": 7}.get(unit)]


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def _in_order(counts: Counter[str]) -> dict[str, int]:
    return {category: counts[category] for category in CATEGORIES}
