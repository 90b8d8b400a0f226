import json

import pytest
import requests
from jsonschema import Draft7Validator
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT7

from tests.server.support import MARKUP, problem

CLASS = "http://www.w3.org/2004/02/skos/core#Concept"


def reconcile(url, *queries):
    reply = requests.post(f"{url}/reconcile", {"queries": json.dumps({f"q{n}": q for n, q in enumerate(queries)})})
    assert reply.status_code == 200, reply.text
    return [reply.json()[f"q{n}"]["result"] for n in range(len(queries))]


def test_replies_follow_the_schemas(server_url, shared_data):
    folder = shared_data / "w3c/reconciliation"
    schemas = {file.stem: json.loads(file.read_text(encoding="utf-8")) for file in folder.glob("*.json")}
    registry = Registry().with_resource(schemas["type"]["$id"], Resource(schemas["type"], DRAFT7))
    queries = {"a": {"query": "forcing"}, "b": {"query": "03e35", "limit": 1}, "c": {"query": "zzzz"}}
    asked = {
        "manifest": ("", {}),
        "reconciliation-result-batch": ("", {"queries": json.dumps(queries)}),
        "suggest-entities-response": ("/suggest/entity", {"prefix": "03"}),
        "suggest-types-response": ("/suggest/type", {"prefix": "cl"}),
        "suggest-properties-response": ("/suggest/property", {"prefix": "ti"}),
    }
    for name, (path, parameters) in asked.items():
        reply = requests.get(f"{server_url}/reconcile{path}", parameters)
        Draft7Validator(schemas[name], registry=registry).validate(reply.json())
        assert reply.json().get("result", True) and reply.headers["Access-Control-Allow-Origin"] == "*"


def test_codes_and_captions_match_and_keywords_only_suggest(server_url):
    texts = " 03e35", "http://localhost:8000/class/03E35", "stable, simple and NIP theories", "forcing", "zzzz", ""
    code, iri, caption, keyword, unknown, empty = reconcile(
        server_url, *({"query": text, "type": CLASS, "type_strict": "should"} for text in texts)
    )
    assert [(found[0]["id"], found[0]["match"]) for found in (code, iri, caption, keyword)] == [
        *[("03E35", True)] * 2,
        ("03C45", True),
        ("03E35", False),
    ]
    scores = [candidate["score"] for candidate in keyword]
    assert scores == sorted(scores, reverse=True) and unknown == empty == []


def test_limit_type_and_other_columns_count(server_url):
    context = [{"pid": "title", "v": "Iterated forcing and cardinal characteristics"}]
    queries = {"query": "graph", "limit": 2}, {"query": "03E35", "type": ["Q5"]}, {"properties": context}
    limited, other_type, by_title = reconcile(server_url, *queries)
    assert (len(limited), other_type, by_title[0]["id"]) == (2, [], "03E35")
    matched = {"pid": "title", "v": {"id": "Q1", "name": context[0]["v"]}}
    assert reconcile(server_url, {"properties": [matched]}) == [by_title]


def test_the_manifest_leads_to_working_views_previews_and_pages_of_suggestions(server_url):
    manifest = requests.get(f"{server_url}/reconcile/").json()
    assert requests.get(manifest["view"]["url"].replace("{{id}}", "03E35")).ok
    preview = requests.get(manifest["preview"]["url"].replace("{{id}}", "03E35"))
    assert "forcing" in preview.text and "frame-ancestors" not in preview.headers["Content-Security-Policy"]
    address = "".join(manifest["suggest"]["entity"].values())
    first, later = (requests.get(address, {"prefix": "0", "cursor": n}).json()["result"] for n in (0, 2))
    assert len(first) == 10 and first[2:] == later[:8]


def test_a_preview_keeps_text_as_text_in_the_wanted_language(published_url):
    page = requests.get(f"{published_url}/reconcile/preview", {"id": "A", "language": "de"}).text
    assert "Knoten" in page and "&lt;script&gt;" in page and MARKUP not in page


@pytest.mark.parametrize(
    "queries",
    [
        "{",
        "[]",
        '{"q": 1}',
        '{"q": {}}',
        '{"q": {"query": 1}}',
        '{"q": {"query": "a", "limit": "x"}}',
        '{"q": {"properties": [1]}}',
        json.dumps({"q": {"query": "a" * 30_000}}),
    ],
    ids=range(8),
)
def test_a_bad_batch_is_a_problem_that_other_origins_can_read(server_url, queries):
    reply = requests.post(f"{server_url}/reconcile", {"queries": queries})
    assert problem(reply, 400) and reply.headers["Access-Control-Allow-Origin"] == "*"


def test_limits_and_unknown_classes(server_url):
    batch = json.dumps({str(n): {"query": "a"} for n in range(51)})
    assert "at most 50" in problem(requests.post(f"{server_url}/reconcile", {"queries": batch}), 413)
    assert "no class" in problem(requests.get(f"{server_url}/reconcile/preview", {"id": "nothing"}), 404)
    assert "cursor" in problem(requests.get(f"{server_url}/reconcile/suggest/entity", {"cursor": "-1"}), 400)
