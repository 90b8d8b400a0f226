"""Readers: each format that people have, as one stream of documents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from loaders.formats.records import Accepted, Deleted, ReadOptions, Record, Rejected

if TYPE_CHECKING:
    from loaders.formats.tables import read_rows
    from loaders.readers.documents import read_documents, read_frame, read_mappings
    from loaders.readers.side_files import read_keywords, read_links, read_second_opinion

__all__ = [
    "Accepted",
    "Deleted",
    "ReadOptions",
    "Record",
    "Rejected",
    "read_documents",
    "read_frame",
    "read_keywords",
    "read_links",
    "read_mappings",
    "read_rows",
    "read_second_opinion",
]


def __getattr__(name: str) -> Any:
    """Import late: these readers need `loaders.schemes`, which itself reads its files with this package."""
    if name in __all__:
        for module in ("readers.documents", "readers.side_files", "formats.tables"):
            if found := getattr(import_module(f"loaders.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
