import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pyoxigraph import Literal, Store

from kg.errors import QueryError
from kg.iris import Iris
from queries.endpoint.tokens import read_tokens, written
from queries.refusals import Refused


def rewritten(query):
    return written(read_tokens(query, Iris())[0])


@pytest.mark.parametrize(
    "query",
    [
        "select $code { class:83C57 skos:notation $code. } # FROM a comment",
        "BASE <class/> PREFIX : <83> SELECT ?p { :C57 ?p [] } ORDER BY ?p",
        "SELECT ?c { class:83C57 (skos:broader|^skos:broader)+/skos:notation? ?c } ORDER BY ?c",
        "SELECT ?n { ?k mk:documentCount ?n FILTER (?n<9&&?n>7) } LIMIT 1",
        "SELECT (1-2 AS ?a) (3 -1.5e0*.5 AS ?b) (xsd:integer('4')+1 AS ?c) ('5'^^xsd:byte AS ?d) {}",
        "SELECT ?graph { VALUES ?graph { 'SERVICE'@en-GB '''a\n'b' #''' \"\"\"\"c\" \"\"\" } }",
        "SELECT ?x { VALUES ?x { '\\u00e9' class:a\\.b true UNDEF } }",
        "SELECT (STRDT(CONCAT('1', STR(2)), xsd:integer) AS ?n) {}",
        "SELECT (COALESCE(?unbound, isBlank(BNODE())) AS ?x) {}",
        "SELECT ?n { VALUES ?n { 1 4 9 } FILTER(?n<5)FILTER(?n>3) }",
        "SELECT ?c { BIND (1 AS ?n) class:83C57 (skos:broader) ?c OPTIONAL {} class:83C57 (skos:broader) _:a-b.c }",
    ],
)
def test_a_rewritten_query_means_the_same(generation, query):
    iris = generation.iris
    expected = list(map(tuple, generation.store.query(query, base_iri=iris.base, prefixes=iris.prefixes)))
    assert expected and list(map(tuple, generation.store.query(rewritten(query)))) == expected


@given(st.text("\"'\\\n\r#<>{}. uUé𝔽aSELECT"))
def test_a_string_stays_that_string(text):
    assume("\\u" not in text.lower())
    ((found,),) = Store().query(rewritten(f"SELECT ({Literal(text)} AS ?text) {{}}"))
    assert found.value == text


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?s ?p ?o.SERVICE<urn:nowhere>{} }",
        "SELECT * { ?s ?p ?o FILTER <urn:function>(?o) }",
        "SELECT * {} ORDER BY EXISTS {} <urn:function>(1)",
        "SELECT * { { SELECT * {} ORDER BY (1) <urn:function>(1) } }",
        "PREFIX b: <bif:> SELECT * { ?s b:contains 'a' }",
        "SELECT * { ?s <http://jena.apache.org/text#query> 'a' }",
        "SELECT ('<a/>'^^rdf:XMLLiteral AS ?x) {}",
        "SELECT (STRDT('<a/>', rdf:XMLLiteral) AS ?x) {}",
        "SELECT (STRDT('<a/>', IF(true, rdf:XMLLiteral, xsd:string)) AS ?x) {}",
        "SELECT * { ?s <tag:stardog:api:property:textMatch> 'a' }",
        "BASE <bif:> SELECT (IRI('length') AS ?x) {}",
        "SELECT ('\\\\u0022' AS ?x) {}",
    ],
)
def test_what_reaches_beyond_the_graph_is_refused(query):
    with pytest.raises(Refused):
        rewritten(query)


@pytest.mark.parametrize(
    "pattern", ["SERVICE", "service SILENT", "?s ?p 1SERVICE", "?s ?p trueSERVICE", "SERVICE#comment\n"]
)
def test_service_is_refused_in_the_words_of_the_local_store(pattern):
    with pytest.raises(Refused, match="SERVICE is refused"):
        rewritten(f"ASK {{ {pattern} <urn:nowhere> {{ ?s ?p ?o }} }}")


@given(st.text("SELECTPRFIXBAS <>{}()'\"\\:?#^@.1\n", max_size=30))
def test_nonsense_is_an_error_of_ours_or_one_line(text):
    try:
        once = rewritten(text)
    except QueryError:
        return
    assert "\n" not in once
