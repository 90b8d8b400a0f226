"""The media types of RDF and of SPARQL results, and the choice among them."""

from collections.abc import Iterable

from flask import request
from werkzeug.datastructures import MIMEAccept

HTML = "text/html"
RDF_FORMATS = {
    "text/turtle": "TURTLE",
    "application/n-triples": "N_TRIPLES",
    "application/rdf+xml": "RDF_XML",
    "application/ld+json": "JSON_LD",
    "application/x-turtle": "TURTLE",
    "application/json": "JSON_LD",
    "application/xml": "RDF_XML",
    "text/plain": "N_TRIPLES",
}
"""The names are pyoxigraph's. The first is the default, and the types that clients use loosely come last."""
RESULT_FORMATS = {
    "application/sparql-results+json": "JSON",
    "application/sparql-results+xml": "XML",
    "text/csv": "CSV",
    "text/tab-separated-values": "TSV",
    "application/json": "JSON",
    "application/xml": "XML",
    "text/xml": "XML",
}

_SHORT_NAMES = {
    "html": [HTML],
    "json": ["application/sparql-results+json", "application/ld+json"],
    "xml": ["application/sparql-results+xml", "application/rdf+xml"],
    "csv": ["text/csv"],
    "tsv": ["text/tab-separated-values"],
    "nt": ["application/n-triples"],
    "ttl": ["text/turtle"],
    "turtle": ["text/turtle"],
    "rdf": ["application/rdf+xml"],
    "jsonld": ["application/ld+json"],
    "json-ld": ["application/ld+json"],
}


def negotiate(offered: Iterable[str]) -> str | None:
    """The type that the `format` parameter names, for links; else the best by Accept. None where none is acceptable."""
    offered, asked = list(offered), request.args.get("format", "").lower()
    if named := [media_type for media_type in _SHORT_NAMES.get(asked, [asked]) if media_type in offered]:
        return named[0]
    # A parameter, such as a charset or a JSON-LD profile, would keep a type from matching.
    accepted = MIMEAccept((value.partition(";")[0], quality) for value, quality in request.accept_mimetypes)
    return accepted.best_match(offered) if accepted else offered[0]
