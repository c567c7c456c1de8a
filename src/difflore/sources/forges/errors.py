"""What can go wrong with a forge. No message holds a token."""

from difflore.errors import DiffloreError


class ForgeError(DiffloreError):
    """A forge gave no usable answer. `status` is its HTTP status, or 0 where there was none."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class RateLimitError(ForgeError):
    """The forge takes no more requests until `retry_at`, in seconds since the epoch."""

    def __init__(self, message: str, retry_at: float = 0) -> None:
        super().__init__(message, 429)
        self.retry_at = retry_at


class ReadOnlyError(ForgeError):
    """There is no token, or it may not make this change."""


class TooLargeError(ForgeError):
    """A reply passed the limit of size."""
