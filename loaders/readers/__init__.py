"""Readers: each format that people have, as one stream of documents."""

from loaders.formats.faults import Rejected
from loaders.formats.options import ReadOptions
from loaders.formats.tables import read_rows
from loaders.readers.documents import read_documents, read_frame, read_mappings
from loaders.readers.records import Accepted, Deleted, Record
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
