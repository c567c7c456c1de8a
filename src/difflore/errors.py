"""The errors that difflore raises on purpose. Each message is one line that names the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class DiffloreError(Exception):
    """A failure that the user can act on."""


class UsageError(DiffloreError):
    """Arguments that do not fit together."""


class GitError(DiffloreError):
    """Git refused a request, or is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into an error that names its extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        from difflore.extras import install_command

        raise DiffloreError(
            f"{error.name} is not installed; this needs the '{extra}' extra: {install_command(extra)}"
        ) from error
