"""The triples of an RDF file, streamed."""

import io
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pyoxigraph import Quad, RdfFormat, parse

from kg.errors import InputError
from loaders.formats.input_file import InputFile

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
DCTERMS = "http://purl.org/dc/terms/"
UNSTATED_BASE = "file:///"
MAX_ENTITY_CHARS = 200

_FORMATS = {"turtle": RdfFormat.TURTLE, "ntriples": RdfFormat.N_TRIPLES, "rdfxml": RdfFormat.RDF_XML}


class _Utf8(io.RawIOBase):
    """A source's text as the UTF-8 that the parser takes."""

    def __init__(self, input_file: InputFile, xml: bool) -> None:
        self._pieces, self._held, self._input_file, self._xml, self._seen = (
            input_file.chunks(),
            b"",
            input_file,
            xml,
            "",
        )

    def readinto(self, buffer: Any) -> int:
        held = [self._held]
        size = len(self._held)
        while size < len(buffer) and (piece := next(self._pieces, "")):
            held.append((self._checked(piece) if self._xml else piece).encode())
            size += len(held[-1])
        data = b"".join(held)
        size = min(size, len(buffer))
        buffer[:size], self._held = data[:size], data[size:]
        return size

    def _checked(self, piece: str) -> str:
        """RDF/XML abbreviates namespaces with entities. Any other kind could exhaust memory or name a file."""
        self._seen += piece
        simple = rf"""<!ENTITY\s+[\w.-]+\s+(?:"[^"&<]{{0,{MAX_ENTITY_CHARS}}}"|'[^'&<]{{0,{MAX_ENTITY_CHARS}}}')\s*>"""
        rest = re.sub(simple, "", self._seen) if "<!ENTITY" in self._seen else self._seen
        start = rest.find("<!ENTITY")
        if start >= 0 and (">" in rest[start:] or len(rest) - start > 5 * MAX_ENTITY_CHARS):
            raise InputError("declares an XML entity that is more than a short, plain text", self._input_file.name)
        self._seen = rest[start:] if start >= 0 else rest[-8:]
        return re.sub(r"""^(<\?xml[^>]*?)\s+encoding=["'][^"']*["']""", r"\1", piece)


def read_triples(input_file: InputFile, format: str | None = None) -> Iterator[Quad]:
    syntax = _FORMATS.get(format or "") or _syntax(input_file)
    xml = syntax == RdfFormat.RDF_XML
    if xml and (
        declared := re.match(
            r"""<\?xml[^>]*encoding=["'](ISO-8859-1|windows-1252)["']""", input_file.opening, re.IGNORECASE
        )
    ):
        input_file.encoding = input_file.encoding or declared[1]
    try:
        yield from parse(_Utf8(input_file, xml), syntax, base_iri=UNSTATED_BASE, lenient=True)  # type: ignore[arg-type]
    except SyntaxError as error:
        cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)
        raise InputError(f"not valid {syntax.name} ({cause})", input_file.name, error.lineno) from None
    except MemoryError:
        raise InputError("holds a literal or an IRI past the parser's limit of 16 MB", input_file.name) from None


def _syntax(input_file: InputFile) -> RdfFormat:
    opening = input_file.opening
    if re.match(r"<(?:\?xml|!|(?:\w+:)?RDF\s)", opening):
        return RdfFormat.RDF_XML
    if re.match(r'\{\s*"|\[\s*\{', opening):
        return RdfFormat.JSON_LD
    # TriG is Turtle with graphs, and Turtle is N-Triples with abbreviations.
    return {".nq": RdfFormat.N_QUADS, ".trig": RdfFormat.TRIG}.get(input_file.suffix, RdfFormat.TURTLE)


def local_part(iri: str) -> str:
    return unquote(re.split("[/#]", iri.rstrip("/#"))[-1])
