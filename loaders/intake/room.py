"""Refusing a load for which the disk has no room, before the work is done."""

import shutil
from pathlib import Path

from kg.errors import GraphError
from kg.storage.layout import Layout

_BYTES_PER_PATCHED_DOCUMENT = 60_000
_BYTES_PER_STORED_BYTE = 10
_BYTES_PER_EARLY_DOCUMENT = 23_000
_EARLY_DOCUMENTS = 440_000
"""Up to about this many documents the vocabulary of words and phrases grows, and its edges with it."""


def room_for_build(documents: float, stored_bytes: float) -> float:
    """The most that a build holds on disk at once beside its table of documents, which takes `stored_bytes`."""
    return _BYTES_PER_STORED_BYTE * stored_bytes + _BYTES_PER_EARLY_DOCUMENT * min(documents, _EARLY_DOCUMENTS)


def room_for_patch(previous: Layout, documents: int) -> int:
    """The store's tables are shared with the previous generation."""
    rewritten = size_of(previous.root) - size_of(previous.store) - size_of(previous.inputs)
    return rewritten + _BYTES_PER_PATCHED_DOCUMENT * documents


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def require_room(folder: Path, needed: float) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise GraphError(
            f"this load needs about {_shown(needed)} more on the disk of {folder}, which has {_shown(free)} free; "
            "nothing was changed"
        )


def _shown(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
