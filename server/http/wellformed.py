"""XML cannot hold every RDF term, and the store's writer does not check."""

from collections.abc import Iterable
from xml.parsers import expat

from flask import abort

_XML_FORMATS = ("XML", "RDF_XML")


def require_well_formed(format_name: str, pieces: Iterable[bytes]) -> None:
    """`format_name` is pyoxigraph's. Formats other than XML always pass, unread."""
    if format_name not in _XML_FORMATS:
        return
    parser = expat.ParserCreate(namespace_separator=" ")
    try:
        for piece in pieces:
            parser.Parse(piece)
        parser.Parse(b"", True)
    except expat.ExpatError:
        cause = "which has a control character, or a predicate or class that is no XML name"
        abort(406, f"XML cannot hold this result, {cause}; ask for JSON or Turtle")
