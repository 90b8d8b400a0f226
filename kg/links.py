"""A term's link to a Wikidata item."""

import re
from dataclasses import dataclass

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
