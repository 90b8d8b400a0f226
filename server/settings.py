"""What an operator can set. Each field is an option of `mathkg serve`, and a limit's error names that option."""

from dataclasses import dataclass

MEGABYTE = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Settings:
    query_seconds: float = 20
    query_memory_mb: int = 1024
    result_mb: int = 64
    query_workers: int = 2
    """For each web worker."""
    body_mb: int = 4
    batch_size: int = 256
    trusted_proxies: tuple[str, ...] = ("127.0.0.0/8", "::1")
    """The addresses and networks whose `X-Forwarded-*` headers are believed."""
