"""Questions about a Wikidata item."""

from pyoxigraph import NamedNode

from kg.errors import InputError
from kg.generation import Generation
from kg.iris import WIKIDATA
from kg.links import QID
from queries.distributions import ClassCount
from queries.sparql import select


def item_classes(generation: Generation, qid: str, limit: int | None = 10) -> list[ClassCount]:
    """The classes of the documents with any term that links to this item, commonest first."""
    if not QID.fullmatch(qid := qid.strip().upper()):
        raise InputError(f"{qid!r} is not a QID, such as Q395")
    rows = select(generation, "item_classes", [[NamedNode(WIKIDATA + qid)]], limit=limit)
    return [ClassCount(row["code"], row["count"]) for row in rows]
