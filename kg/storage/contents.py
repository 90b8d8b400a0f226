"""What a generation's files should hold, and whether they do."""

import os
from collections.abc import Callable
from hashlib import file_digest
from pathlib import Path

from xxhash import xxh3_64

from kg.storage.damage import damaged, reading
from kg.storage.layout import Layout

Contents = dict[str, tuple[int, str]]
"""Each file's size and checksum, by its path in the generation."""


class Inspector:
    """Compares files with their record. It reads a file again only once that has been written to."""

    def __init__(self, layout: Layout, contents: Contents) -> None:
        self._layout, self._contents = layout, contents
        self._checksums: dict[str, tuple[tuple[int, ...], str]] = {}

    def check(self, *, given: bool, only: Callable[[os.stat_result], bool] | None = None) -> None:
        """Raise for the first damaged file among the given ones, or among the derived ones.

        Every size is compared. With `only`, so are the checksums of those that it picks and this account may read.
        """
        for name, (size, checksum) in self._contents.items():
            if self._layout.is_given(name) != given:
                continue
            with reading(path := self._layout.root / name):
                status = path.stat()
                if status.st_size != size:
                    raise damaged(path, f"has {status.st_size:,} bytes and should have {size:,}")
                wanted = not only or (only(status) and os.access(path, os.R_OK))
                if wanted and self._checksum(name, status) != checksum:
                    raise damaged(path, "has other bytes than were written")

    def known_checksum(self, name: str, status: os.stat_result) -> str | None:
        """Where this very file has been read, perhaps through another hard link."""
        version, checksum = self._checksums.get(name, ((), ""))
        return checksum if version == _version(status) else None

    def _checksum(self, name: str, status: os.stat_result) -> str:
        checksum = self.known_checksum(name, status) or checksum_of(self._layout.root / name)
        self._checksums[name] = _version(status), checksum
        return checksum


def record(layout: Layout, previous: Inspector | None) -> Contents:
    """Of a generation that is complete but for its manifest."""
    return {
        name: (status.st_size, (previous and previous.known_checksum(name, status)) or checksum_of(layout.root / name))
        for name, status in _files(layout).items()
    }


def checksum_of(path: Path) -> str:
    with path.open("rb", buffering=0) as file:
        return file_digest(file, xxh3_64).hexdigest()


def _files(layout: Layout) -> dict[str, os.stat_result]:
    found = {}
    for path in sorted(layout.root.rglob("*")):
        if path.is_file() and path not in (layout.manifest, layout.published) and layout.scratch not in path.parents:
            found[path.relative_to(layout.root).as_posix()] = path.stat()
    return found


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
