"""Erasing removed documents from the queues' uploads, which lie outside the generations.

The generation that removes a document records its places, so the next load finishes an erasure that a crash cut short.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence

import orjson

from kg.documents import Document
from kg.review.queues import Queue
from kg.storage.corpus import COLUMNS, from_row, identifiers
from kg.text.folding import keyword_key
from loaders.intake.identity import same_work
from loaders.reviews.quotations import Quotations

REMOVED = 1 << 62
"""Stored as the line of a removed paper's confirmation. No real line is later, so the paper never returns."""
_TELLING_ABSTRACT = 100
"""In characters."""


def document_columns(connection: sqlite3.Connection) -> list[str]:
    """The names of the values in a row of `covered`."""
    return [name for (name,) in connection.execute("SELECT name FROM pragma_table_info('documents')")]


def covered_versions(connection: sqlite3.Connection, ids: Sequence[str]) -> list[Document]:
    """What files gave under these ids before an editor's version covered it."""
    names = document_columns(connection)
    query = "SELECT row FROM covered WHERE id = ? AND row IS NOT NULL"
    rows = [orjson.loads(row) for identifier in ids for (row,) in connection.execute(query, [identifier])]
    return [from_row([row[names.index(name)] for name in COLUMNS.split(", ")]) for row in rows]


def mark_for_erasure(connection: sqlite3.Connection, queues: list[Queue], removed: list[Document]) -> list[Document]:
    """Mark every copy of these documents that is not another document of the graph, and return the copies."""
    ids, by_key = {document.id for document in removed}, defaultdict(list)
    for document in removed:
        for key in _keys(document):
            by_key[key].append(document)
    loaded = {row[:2]: row[2] for row in connection.execute("SELECT queue, place, id FROM reviewed")}
    copies = []
    for queue in queues:
        for place, document in queue.upload.documents.items():
            if identifier := loaded.get((queue.name, place)):
                found = identifier in ids
            else:
                found = any(is_copy(other, document) for key in _keys(document) for other in by_key.get(key, ()))
            if found:
                copies.append(document)
                mark_place(connection, queue, place)
    return copies


def mark_place(connection: sqlite3.Connection, queue: Queue, place: int) -> None:
    connection.execute("REPLACE INTO reviewed VALUES (?, ?, ?, NULL)", (queue.name, place, REMOVED))


def marked_places(connection: sqlite3.Connection) -> set[tuple[str, int]]:
    return set(connection.execute("SELECT queue, place FROM reviewed WHERE confirmation = ?", [REMOVED]))


def erase_marked(places: set[tuple[str, int]], queues: list[Queue], quotations: Quotations | None = None) -> int:
    """Returns how many documents it erased."""
    erased = 0
    for queue in queues:
        marked = [place for place in queue.upload.documents if (queue.name, place) in places]
        quoting = [fault for fault in queue.upload.faults if quotations and quotations.are_in(fault.cause)]
        if marked or quoting:
            queue.erase(marked, quoting)
            erased += len(marked)
    return erased


def is_copy(removed: Document, other: Document) -> bool:
    """A preprint has another DOI, and may have another title."""
    same_title = keyword_key(removed.title) == keyword_key(other.title)
    if (
        removed.abstract
        and removed.abstract == other.abstract
        and (same_title or len(removed.abstract) > _TELLING_ABSTRACT)
    ):
        return True
    return same_work(removed, other)


def _keys(document: Document) -> set[str | int]:
    """Keys for finding candidates: a copy of the document has at least one of them too."""
    abstract = document.abstract.casefold()
    texts = keyword_key(document.title), abstract[:_TELLING_ABSTRACT], abstract[-_TELLING_ABSTRACT:]
    return {*identifiers(document).values(), *texts} - {""}
