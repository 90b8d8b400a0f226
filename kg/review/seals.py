"""The record of what a file in the `review` folder should hold."""

from dataclasses import dataclass
from typing import Self

from xxhash import xxh3_64_hexdigest


@dataclass(frozen=True)
class Seal:
    """Its fields are the names on disk."""

    size: int
    digest: str

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(len(data), xxh3_64_hexdigest(data))

    def fault(self, data: bytes) -> str:
        """What is wrong with a file that should start with the sealed bytes; empty if nothing is."""
        if len(data) < self.size:
            return f"is cut short, with {len(data):,} of {self.size:,} bytes"
        return "" if self == Seal.of(data[: self.size]) else "is not as it was written"
