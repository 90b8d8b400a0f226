"""The pages of the scheme, a class, a term and a document, and the search that finds them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from flask import Blueprint, render_template, request
from pyoxigraph import NamedNode

from kg.iris import name_of
from kg.storage.generation import Generation
from kg.text.terms import Kind
from queries.browse import distributions
from queries.browse.search import search_classes
from queries.sparql import local_solutions
from server.api.entries import named_term, term_entries
from server.linked.descriptions import Description
from server.linked.html import statements
from server.state import current_generation

BARS = 12
DOCUMENTS = 20
FOUND = 30
MOST_CHILDREN = 300
_LONGEST_SEARCH = 200
_LAST_PAGE = 10**6

blueprint = Blueprint("explore", __name__)


@blueprint.get("/search")
def search() -> str:
    generation, text = current_generation(), request.args.get("q", "").strip()[:_LONGEST_SEARCH]
    terms = term_entries(generation, generation.vocabulary.starting_with(text, FOUND))
    codes = search_classes(generation, text, FOUND)
    return render_template("explore/search.html", title="Search", text=text, codes=codes, terms=terms)


def scheme_page(description: Description, links: dict[str, str]) -> str:
    generation = current_generation()
    tops = sorted(code for code, concept in generation.scheme.concepts.items() if not concept.broader)
    shown = {"title": generation.scheme.title, "sizes": generation.manifest.sizes}
    return _page("scheme", description, links, **_branches(generation, tops), **shown)


def class_page(description: Description, links: dict[str, str]) -> str:
    generation = current_generation()
    code = name_of(description.iri.rpartition("/")[2])
    return _page(
        "class",
        description,
        links,
        code=code,
        facts=generation.scheme.concepts[code],
        predecessors=generation.scheme.predecessors.get(code, []),
        keywords=distributions.class_keywords(generation, code, BARS),
        phrases=distributions.class_phrases(generation, code, BARS),
        companions=distributions.class_companions(generation, code, BARS),
        term_iri=generation.iris.term,
        **_branches(generation, generation.scheme.children(code)),
        **_documents(generation, "dcterms:subject", description.iri),
    )


def term_page(description: Description, links: dict[str, str]) -> str:
    generation = current_generation()
    term = named_term(generation, description.iri)
    return _page(
        "term",
        description,
        links,
        term=term,
        link=generation.links.among([term.name]).get(term.name),
        classes=distributions.term_classes(generation, term, 2 * BARS),
        is_whole=term.kind in (Kind.KEYWORD, Kind.REFERENCE),
        namesakes=term_entries(
            generation, [other for other in generation.vocabulary.named(term.label) if other != term]
        ),
        **_documents(generation, "schema:keywords", description.iri),
    )


def document_page(description: Description, links: dict[str, str]) -> str:
    return _page("document", description, links)


def _page(name: str, description: Description, links: dict[str, str], **shown: Any) -> str:
    own = [triple for triple in description.triples if triple.subject == NamedNode(description.iri)]
    return render_template(f"explore/{name}.html", **statements(replace(description, triples=own), links) | shown)


def _branches(generation: Generation, codes: Iterable[str]) -> dict[str, Any]:
    """Each class with how often it, or one below it, was assigned. Of very many, the most used."""
    documents, numbers = generation.counts.class_documents.tolist(), generation.class_numbers
    uses = {code: sum(documents[numbers[below]] for below in generation.scheme.branch(code)) for code in codes}
    kept = sorted(uses, key=lambda code: -uses[code])[:MOST_CHILDREN]
    rows, concepts = [(code, uses[code]) for code in sorted(kept)], generation.scheme.concepts
    return {
        "branches": [row for row in rows if concepts[row[0]].current],
        "retired": [row for row in rows if not concepts[row[0]].current],
        "more_branches": len(uses) - len(kept),
    }


def _documents(generation: Generation, predicate: str, iri: str) -> dict[str, Any]:
    """In the store's own order, so that the largest class costs no more than the smallest."""
    page = min(max(request.args.get("documents", 1, type=int), 1), _LAST_PAGE)
    prefixes = generation.iris.prefixes
    query = f"""PREFIX dcterms: <{prefixes["dcterms"]}> PREFIX schema: <{prefixes["schema"]}>
        SELECT ?document {{ ?document {predicate} <{iri}> }} OFFSET {(page - 1) * DOCUMENTS} LIMIT {DOCUMENTS + 1}"""
    nodes, title = [row[0] for row in local_solutions(generation, query)], NamedNode(prefixes["dcterms"] + "title")

    def named(node: NamedNode) -> tuple[str, str]:
        titles: Iterable[Any] = generation.store.quads_for_pattern(node, title, None)
        untitled = f"Document {name_of(node.value.rpartition('/')[2])}"
        return node.value, next((quad.object.value for quad in titles), untitled)

    return {"documents": list(map(named, nodes[:DOCUMENTS])), "page": page, "has_more": len(nodes) > DOCUMENTS}


PAGES = {"scheme": scheme_page, "class": class_page, "term": term_page, "document": document_page}
