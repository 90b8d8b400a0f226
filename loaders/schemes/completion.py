"""Making a scheme hold every code that documents use."""

from collections.abc import Iterable
from dataclasses import replace

from kg.schemes import Concept, Scheme
from loaders.schemes.notations import ARXIV, PLAIN, TITLES, WIKIDATA_PROPERTIES, notation_of, shaped, with_ancestors


def complete_scheme(scheme: Scheme | None, codes: Iterable[str]) -> Scheme:
    """`scheme` with the codes that it lacks, as classes that are not current. With None, a scheme of just `codes`."""
    used = set(codes)
    if scheme is None or scheme.inferred:
        return _inferred(used | set(scheme.concepts if scheme else ()))
    missing = {code: shaped(Concept(code, current=False), scheme.notation) for code in used - scheme.concepts.keys()}
    return replace(scheme, concepts=with_ancestors(scheme.concepts | missing, scheme.notation, current=False))


def _inferred(codes: set[str]) -> Scheme:
    notation = notation_of(codes)
    concepts = {code: shaped(Concept(code), PLAIN if notation == ARXIV else notation) for code in codes}
    return Scheme(
        TITLES[notation],
        with_ancestors(concepts, notation, current=True),
        notation,
        inferred=True,
        wikidata_property=WIKIDATA_PROPERTIES.get(notation),
    )
