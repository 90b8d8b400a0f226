"""Bringing records into the table of documents."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import orjson

from kg.corpus import COLUMNS, SCHEMA, digest, from_row, title_digest, to_row
from kg.documents import Document
from kg.errors import InputError
from loaders.identity import completed, same_work
from loaders.problems import Problems
from loaders.readers.records import Accepted, Deleted, Record, excerpt
from loaders.summary import Summary

ON_CONFLICT = ("stop", "replace", "keep-both")
LIFTED = -1
"""No document's digest. It marks a row that any file with the same work overwrites."""

_STORED = f"digest, source, public_abstract, title_digest, {COLUMNS}"
_STORE = f"INSERT OR REPLACE INTO documents ({_STORED}) VALUES (?{', ?' * _STORED.count(',')})"


class Intake:
    def __init__(self, connection: sqlite3.Connection, summary: Summary, problems: Problems) -> None:
        self.connection, self.summary, self._problems = connection, summary, problems
        connection.executescript(SCHEMA)

    def take(
        self,
        file: str,
        records: Iterable[Record],
        *,
        cite: str | None = None,
        publish_abstracts: bool | None = None,
        on_conflict: str = "stop",
    ) -> None:
        """Add one file's records. A file that is mostly unreadable, or gives nothing, fails."""
        outcomes: Counter[str] = Counter()
        first_faults: dict[str, str] = {}
        for record in records:
            self.summary.read += 1
            if isinstance(record, Deleted):
                self.remove(record.id)
                outcomes["used"] += 1
                continue
            if isinstance(record, Accepted):
                document = record.document
                if document.classes and document.has_evidence:
                    try:
                        self.put(document, cite=cite, publish_abstract=publish_abstracts, on_conflict=on_conflict)
                    except InputError as error:
                        raise InputError(error.cause, file, record.line) from None
                    for note in record.notes:
                        self._problems.add(file, record.line, document.id, "kept without it", note)
                    outcomes["used"] += 1
                    continue
                reason = "no title, abstract, keywords or references" if document.classes else "no class"
                cause, identifier, raw = (
                    "; ".join([reason, *record.notes]),
                    document.id,
                    orjson.dumps(document).decode(),
                )
            else:
                reason, cause, identifier, raw = "unreadable", record.cause, record.id, record.raw
            outcomes[reason] += 1
            first_faults.setdefault(reason, f"line {record.line}: {cause}" if record.line else cause)
            self.summary.skipped[reason] += 1
            self._problems.add(file, record.line, identifier, "skipped", cause, raw)

        total = outcomes.total()
        if outcomes["unreadable"] > total / 2:
            first = first_faults["unreadable"]
            raise InputError(
                f"{outcomes['unreadable']:,} of {total:,} records are unreadable, so nothing was loaded; {first}", file
            )
        if not outcomes["used"]:
            why = (
                f"none of its {total:,} records can be learnt from; {next(iter(first_faults.values()))}"
                if total
                else ""
            )
            raise InputError(why or "holds no documents", file)

    def put(
        self,
        document: Document,
        *,
        cite: str | None = None,
        publish_abstract: bool | None = None,
        on_conflict: str = "stop",
    ) -> None:
        """A document that is repeated or only added to keeps its source and its abstract's status by default."""
        if publish_abstract and not document.abstract:
            publish_abstract = None  # A file speaks only for the abstracts that it holds.
        row = to_row(document)
        content = digest(orjson.dumps(row))
        query = "SELECT digest, source, public_abstract FROM documents WHERE id = ?"
        stored = self.connection.execute(query, (document.id,)).fetchone()
        old = stored and (document if stored[0] == content else self.get(document.id))
        if not old:
            self.summary.added += 1
        elif old is document or same_work(old, document):
            if stored[0] != LIFTED and (whole := old if old is document else completed(old, document)):
                cite = cite or stored[1]
                publish_abstract = bool(stored[2]) if publish_abstract is None else publish_abstract
                if whole is not document:
                    row = to_row(whole)
                    content = digest(orjson.dumps(row))
            if content != stored[0]:
                self.summary.replaced["a new version of the same work"] += 1
            else:
                self.summary.unchanged += 1
                if (cite, publish_abstract) == stored[1:]:
                    return
        elif on_conflict == "replace":
            self.summary.replaced["another work with the same id"] += 1
        elif on_conflict == "keep-both":
            mark = digest(document.title.encode()) if document.title else content
            renamed = replace(document, id=f"{document.id}-{mark % (1 << 32):08x}")
            self.put(renamed, cite=cite, publish_abstract=publish_abstract, on_conflict=on_conflict)
            return
        else:
            raise InputError(
                f"the id {document.id} names two different works, {_described(old)} and {_described(document)}; "
                "load with --on-conflict keep-both or --on-conflict replace"
            )
        self.connection.execute(_STORE, (content, cite, bool(publish_abstract), title_digest(row[1]), *row))

    def get(self, identifier: str) -> Document | None:
        row = self.connection.execute(f"SELECT {COLUMNS} FROM documents WHERE id = ?", (identifier,)).fetchone()
        return from_row(row) if row else None

    def remove(self, identifier: str) -> bool:
        removed = self.connection.execute("DELETE FROM documents WHERE id = ?", (identifier,)).rowcount
        self.summary.removed += removed
        return bool(removed)


def _described(document: Document | None) -> str:
    assert document is not None
    shown = document.title or document.abstract or "; ".join(document.keywords or document.references)
    return f"“{excerpt(shown)}”" + (f" (DOI {document.doi})" if document.doi else "")
