import pytest

from kg.storage.folder import GraphFolder
from kg.storage.links import Link
from loaders.links import store_links
from tests.server.support import MARKUP, PUBLISHED_BASE, serving
from tests.support import mathkg, write_jsonl

SCHEME = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix dcterms: <http://purl.org/dc/terms/> .
@prefix : <https://scheme.example/> .
:scheme a skos:ConceptScheme ; dcterms:title "Two subjects" ; dcterms:license <https://scheme.example/licence> .
:A a skos:Concept ; skos:inScheme :scheme ; skos:notation "A" ; skos:prefLabel "Knots"@en, "Knoten"@de ;
    skos:exactMatch <javascript:alert(1)> .
:B a skos:Concept ; skos:inScheme :scheme ; skos:notation "B" ; skos:prefLabel "Primes"@en, "Primzahlen"@de .
"""


@pytest.fixture(scope="session")
def server(sample_graph):
    with serving(sample_graph) as running:
        yield running


@pytest.fixture(scope="session")
def server_url(server):
    """The address of a server on the sample, with no closing slash."""
    return server.url


@pytest.fixture(scope="session")
def published_graph(tmp_path_factory):
    """A small graph with what the sample lacks: a base with a path, licences, two languages, links and odd text."""
    folder = tmp_path_factory.mktemp("published")
    (folder / "scheme.ttl").write_text(SCHEME)
    odd = {"id": "math/01 é#?", "title": f"Knots {MARKUP}", "keywords": ["knot group", MARKUP, "C*-algebra"]}
    public = [odd | {"abstract": "A published abstract on $K_0$.", "classes": ["A"]}]
    private = [
        {"id": f"p{n}", "title": f"Twin primes {n}", "keywords": ["twin primes"], "classes": ["B"]}
        | {"abstract": "Nobody may read this sentence."}
        for n in range(3)
    ]
    graph = folder / "graph"
    settings = [
        "--scheme",
        folder / "scheme.ttl",
        "--base-iri",
        PUBLISHED_BASE,
        "--licence",
        "https://data.example/terms",
    ]
    mathkg(
        "load", graph, write_jsonl(folder / "public.jsonl", public), *settings, "--publish-abstracts", "--cite", "Q1"
    )
    mathkg("load", graph, write_jsonl(folder / "private.jsonl", private), "--cite", "https://source.example/")
    links = [Link("knot group", "Q11", "dump", wikipedia='Knot "group"'), Link("twin primes", "Q12", "dump")]
    store_links(GraphFolder(graph), links)
    return graph


@pytest.fixture(scope="session")
def published_url(published_graph):
    with serving(published_graph) as running:
        yield running.url
