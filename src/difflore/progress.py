"""How long jobs tell their caller where they are: one short line at a time."""

from collections.abc import Callable

Report = Callable[[str], None]


def quiet(line: str) -> None:
    """Report nothing."""
