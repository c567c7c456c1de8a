"""The results as Markdown: one table, then the targets."""

import os
import platform
import statistics
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

from .cases import Results, Row, Samples

MANUAL = Path(__file__).parents[2] / "docs" / "speed.md"
START, END = "<!-- results: written by the benchmark -->", "<!-- end of results -->"
COLUMNS = ("feature", "interface", "size", "seconds", "times the first peer", "growth", "peak MB")
MAX_GROWTH, MAX_MB = 12, 500


def render(results: Results, source: str) -> str:
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"
    parts = [
        f"difflore {version('difflore')} on {source}; {machine}.",
        _table(COLUMNS, _measurements(results.rows)),
        _table(("target", "at most", "measured", "verdict"), _targets(results.rows)),
    ]
    if results.not_installed:
        parts.append(f"Left out, as not installed: {', '.join(results.not_installed)}.")
    parts += [f"Failed: {failure}" for failure in results.failures]
    return "\n\n".join(parts)


def write_manual(text: str, page: Path = MANUAL) -> None:
    before, rest = page.read_text(encoding="utf-8").split(START)
    page.write_text(f"{before}{START}\n\n{text}\n\n{END}{rest.split(END)[1]}", encoding="utf-8")


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ("---",) * len(head), *rows))


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.3g}" if value >= 1 else f"{value:.2g}"


def _seconds(row: Row, samples: Samples) -> str:
    text = _number(samples.median)
    if len(samples.seconds) >= 20:
        return f"{text} (95%: {_number(statistics.quantiles(samples.seconds, n=20, method='inclusive')[-1])})"
    return f"{text} ({_number(samples.size / samples.median)}/s)" if row.rate else text


def _ratios(row: Row, peer: Row) -> list[float]:
    return [ours.median / theirs.median for ours, theirs in zip(row.sizes, peer.sizes, strict=True)]


def _growth(row: Row) -> float:
    return row.sizes[-1].median / row.sizes[0].median


def _peers(row: Row, rows: list[Row]) -> list[Row]:
    return [each for each in rows if each.peer and each.feature == row.feature]


def _measurements(rows: list[Row]) -> Iterator[tuple[str, ...]]:
    for previous, row in zip([None, *rows], rows, strict=False):
        first, peers = not previous or previous.feature != row.feature, _peers(row, rows)
        yield (
            f"**{row.feature}**" if first else "",
            f"*{row.interface}*" if row.peer else row.interface,
            " → ".join(f"{each.size:,}" for each in row.sizes) + f" {row.unit}" if first else "",
            " → ".join(_seconds(row, each) for each in row.sizes),
            " → ".join(map(_number, _ratios(row, peers[0]))) if peers and row is not peers[0] else "",
            f"{_growth(row):.1f}" if len(row.sizes) > 1 else "",
            " → ".join(f"{each.peak_mb:,.0f}" for each in row.sizes),
        )


def _targets(rows: list[Row]) -> Iterator[tuple[str, ...]]:
    for row in rows:
        if target := row.target:
            limit = f"{_times(target.ratio)} {target.peer}"
            if peer := next((each for each in _peers(row, rows) if each.interface == target.peer), None):
                ratio = _ratios(row, peer)[target.size]
                yield target.name, limit, _times(ratio).removesuffix(" of"), _verdict(ratio <= target.ratio)
            else:
                yield target.name, limit, "", "not measured"
    ours = [row for row in rows if not row.peer]
    # A tenth of a history with merges is seldom exact.
    growths = [(_growth(row) * 10 * row.sizes[0].size / row.sizes[-1].size, row) for row in ours if len(row.sizes) > 1]
    yield from _worst("Time for ten times the input", MAX_GROWTH, "times", growths)
    yield from _worst("Peak memory", MAX_MB, "MB", [(max(each.peak_mb for each in row.sizes), row) for row in ours])


def _worst(name: str, limit: int, unit: str, values: list[tuple[float, Row]]) -> Iterator[tuple[str, ...]]:
    """Name every row over the limit, or else the one nearest to it."""
    values = sorted(values, key=lambda each: -each[0])
    for value, row in [each for each in values if each[0] > limit] or values[:1]:
        yield name, f"{limit} {unit}", f"{_number(value)} ({row.feature}: {row.interface})", _verdict(value <= limit)


def _times(ratio: float) -> str:
    return f"1/{1 / ratio:.0f} of" if ratio < 0.1 else f"{_number(ratio)} times"


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"
