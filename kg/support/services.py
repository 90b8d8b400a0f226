"""What every client of an outside service needs: a check of its address, and patience while it is busy."""

import sys
from collections.abc import Callable, Sequence
from typing import TypeVar
from urllib.parse import urlsplit

from kg.errors import ServiceError

BUSY_STATUSES = frozenset({408, 429, 500, 502, 503, 504})

Result = TypeVar("Result")


class TransientError(ServiceError):
    """A failure that another try may get past. `retry_after` is the header of that name."""

    def __init__(self, cause: str, retry_after: str | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        self.advanced = False
        """Whether the try got further than any before it."""

    @property
    def pause(self) -> float:
        """The seconds that the service asks for."""
        from urllib3.exceptions import InvalidHeader
        from urllib3.util import Retry

        try:
            # By default urllib3 cuts a pause to six hours, and we report its true length.
            return Retry(retry_after_max=sys.maxsize).parse_retry_after(self.retry_after or "0")
        except (InvalidHeader, ValueError, OverflowError):
            return 0


def patiently(
    attempt: Callable[[], Result],
    waits: Sequence[float],
    wait: Callable[[float, TransientError], None],
    *,
    longest_pause: float = 600,
) -> Result:
    """Try again after each of `waits`, or as late as the service asks. The failure that ends it is raised as it is."""
    failures = 0
    while True:
        try:
            return attempt()
        except TransientError as error:
            if error.advanced:
                failures = 0
            if failures == len(waits) or error.pause > longest_pause:
                raise
            wait(max(error.pause, waits[failures]), error)
            failures += 1


def authority(address: str) -> str | None:
    """What stands between `//` and the path, with any password; None unless it is a sound HTTP address."""
    try:
        parts = urlsplit(address)
        return parts.netloc if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 else None
    except ValueError:
        return None


def root_cause(error: BaseException) -> BaseException:
    """requests wraps it in three layers of pool details, which quote the whole address."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return error
