"""A term's link to a Wikidata item."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kg.database import Database, as_list

QID = re.compile(r"Q[1-9][0-9]*")
PERSON = "person"


@dataclass(frozen=True, slots=True)
class Link:
    keyword: str
    """The linked text as spelt. The link holds for every term with the same `kg.folding.keyword_key`."""
    qid: str | None
    """None where a person says that no item fits."""
    source: str
    """`pywikibot`, `sparql`, `dump`, or `PERSON` for a correction, which always wins."""
    confidence: float = 1.0
    item_label: str = ""
    wikipedia: str = ""
    """The title of the item's English Wikipedia article, if known."""


SCHEMA = """
CREATE TABLE IF NOT EXISTS links (
    name TEXT PRIMARY KEY,   -- the keyword's key
    keyword TEXT NOT NULL, qid TEXT, source TEXT NOT NULL, confidence REAL NOT NULL, item_label TEXT NOT NULL,
    wikipedia TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS by_qid ON links (qid);
"""
COLUMNS = "keyword, qid, source, confidence, item_label, wikipedia"
_SELECT = f"SELECT {COLUMNS} FROM links"


class Links(Database):
    """The links that a graph keeps, also those whose terms it does not hold at present."""

    def __iter__(self) -> Iterator[Link]:
        return (Link(*row) for row in self.stream(f"{_SELECT} ORDER BY name"))

    def among(self, names: Iterable[str]) -> dict[str, Link]:
        """The links to an item that these names have. A name is a text's `keyword_key`, as in `Term.name`."""
        query = f"SELECT name, {COLUMNS} FROM links WHERE qid IS NOT NULL AND name IN (SELECT value FROM json_each(?))"
        return {row[0]: Link(*row[1:]) for row in self.rows(query, as_list(list(names)))}

    def to(self, qid: str) -> list[Link]:
        return [Link(*row) for row in self.rows(f"{_SELECT} WHERE qid = ? ORDER BY name", qid)]
