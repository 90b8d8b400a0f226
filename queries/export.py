"""The whole graph as an RDF file."""

import gzip
from pathlib import Path

from pyoxigraph import DefaultGraph, RdfFormat

from kg.errors import InputError
from kg.files import replacing
from kg.generation import Generation

FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".rdf": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
}


def export(generation: Generation, path: Path) -> None:
    """The format follows the ending, which `.gz` may follow."""
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending not in FORMATS:
        raise InputError(f"the name must end in {', '.join(FORMATS)}, with or without .gz", path)
    options = {"format": FORMATS[ending], "from_graph": DefaultGraph(), "prefixes": generation.iris.prefixes}
    with replacing(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
                generation.store.dump(packed, **options)  # type: ignore[arg-type]
        else:
            generation.store.dump(temporary, **options)  # type: ignore[arg-type]
