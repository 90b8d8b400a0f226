"""The keys in a graph's inputs that the analyser made, made again by today's."""

import sqlite3
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

import orjson

from kg.storage.corpus import has_table, title_digest
from kg.storage.database import open_for_writing
from kg.storage.links import COLUMNS, INSERT, PERSON, Link
from kg.text.folding import keyword_key
from loaders.intake.inputs import Inputs
from loaders.reviews.erasing import document_columns


def renew_keys(inputs: Inputs) -> None:
    _rename_links(inputs.layout.links)
    _digest_titles(inputs.intake.connection)


def _rename_links(path: Path) -> None:
    """Where two keywords have become one, a person's link wins, and else the surer one."""
    with closing(open_for_writing(path)) as connection, connection:
        query = f"SELECT name, {COLUMNS} FROM links ORDER BY source = ?, confidence, rowid"
        links = [(name, Link(*row)) for name, *row in connection.execute(query, [PERSON])]
        connection.execute("DELETE FROM links")
        connection.executemany(INSERT, ((keyword_key(link.keyword) or name, *astuple(link)) for name, link in links))


def _digest_titles(connection: sqlite3.Connection) -> None:
    connection.create_function("digest_of", 1, title_digest, deterministic=True)
    connection.execute(
        "UPDATE documents SET title_digest = digest_of(title) WHERE title_digest IS NOT digest_of(title)"
    )
    if not has_table(connection.execute, "covered"):
        return
    names = document_columns(connection)
    for identifier, row in connection.execute("SELECT id, row FROM covered WHERE row IS NOT NULL").fetchall():
        values = orjson.loads(row)
        values[names.index("title_digest")] = title_digest(values[names.index("title")])
        connection.execute("UPDATE covered SET row = ? WHERE id = ?", (orjson.dumps(values), identifier))
