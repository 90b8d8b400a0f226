"""Classes and terms as replies name them."""

from collections.abc import Sequence

from kg.generation import Generation
from kg.vocabulary import Term
from server.api.shapes import ClassEntry, TermEntry


def class_entry(generation: Generation, code: str, language: str | None) -> ClassEntry:
    return {
        "iri": generation.iris.concept(code),
        "code": code,
        "label": generation.scheme.label(code, language),
        "current": generation.scheme.concepts[code].current,
        "documents": int(generation.counts.class_documents[generation.class_numbers[code]]),
    }


def term_entries(generation: Generation, terms: Sequence[Term]) -> list[TermEntry]:
    links = generation.links.among({term.name for term in terms})
    return [
        {
            "iri": generation.iris.term(term.path),
            "kind": term.kind.label,
            "label": term.label,
            "qid": links[term.name].qid if term.name in links else None,
            "documents": term.documents,
        }
        for term in terms
    ]
