"""One id and two records: what is the same work, and what the stored document keeps."""

import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.documents import Document
from loaders.intake.identity import same_work
from mathkg import Graph, InputError
from tests.support import ROOT, write_jsonl

TITLE = "Domination in planar graphs"
ABSTRACT = (
    "We bound the domination number of planar graphs with small diameter, characterise the extremal triangulations, "
    "and settle a conjecture of Matheson and Tarjan by discharging."
)
OTHER_ABSTRACT = "A labelling with three values protects each vertex; deciding its least weight is hard."
PAPER = {
    "id": "1",
    "title": TITLE,
    "abstract": ABSTRACT,
    "keywords": ["domination", "planar graph"],
    "references": ["05C10", "05C69", "05C10"],
    "classes": ["05C69", "05C10"],
    "primary": "05C69",
    "doi": "10.1000/book",
    "year": 2001,
}
STORED = Document(**{name: tuple(value) if isinstance(value, list) else value for name, value in PAPER.items()})


@pytest.fixture
def graph(tmp_path):
    return Graph(tmp_path / "g")


def held(graph):
    """Each document, its source, and whether its abstract is public."""
    with graph.folder.open() as generation:
        return [row[:3] for row in generation.corpus.with_origins()]


@pytest.mark.parametrize(
    ("record", "changes"),
    [
        ({"title": TITLE, "classes": ["05C69", "68R10"]}, {"classes": ("05C69", "68R10")}),
        ({"title": TITLE, "classes": ["68R10"]}, {"classes": ("68R10",), "primary": None}),
        ({"classes": ["05C69"]}, {"classes": ("05C69",)}),
        ({"title": TITLE, "keywords": ["discharging"], "year": 2002}, {"keywords": ("discharging",), "year": 2002}),
    ],
)
def test_a_field_that_a_record_lacks_is_kept(graph, record, changes):
    graph.load([PAPER], cite="Q190269", publish_abstracts=True)
    assert graph.load([{"id": "1", **record}]).replaced.total() == 1
    assert held(graph) == [(replace(STORED, **changes), "Q190269", True)]


def test_a_new_abstract_is_not_published_by_the_status_of_the_old(graph):
    graph.load([PAPER], publish_abstracts=True)
    graph.load([{"id": "1", "title": TITLE, "abstract": OTHER_ABSTRACT, "classes": ["05C69"]}])
    assert held(graph)[0][0].abstract == OTHER_ABSTRACT
    assert not graph.query("ASK { ?d schema:abstract ?a }")
    graph.load([{"id": "1", "title": TITLE, "classes": ["05C10"]}], publish_abstracts=True)
    assert not graph.query("ASK { ?d schema:abstract ?a }")


def test_another_work_inherits_nothing_and_one_without_classes_changes_nothing(graph):
    graph.load([PAPER], cite="Q190269", publish_abstracts=True)
    assert not graph.load([PAPER, {"id": "1", "title": "Glaciers"}]).changed
    graph.load([{"id": "1", "title": "Glaciers", "classes": ["86A40"]}], on_conflict="replace")
    assert held(graph) == [(Document("1", "Glaciers", classes=("86A40",)), None, False)]


@pytest.mark.parametrize(
    "other",
    [
        {"title": "Total Roman domination in planar graphs"},
        {"title": "Total Roman domination in planar graphs", "abstract": OTHER_ABSTRACT},
        {"title": "Roman domination in planar graphs", "abstract": ABSTRACT.replace("the dom", "the Roman dom")},
        {"title": "Domination in planar graphs II", "abstract": ABSTRACT},
        {"title": "Domination in nonplanar graphs"},
        {"title": "Colouring surfaces", "doi": "10.1000/book"},
        {"keywords": ["glaciers"], "doi": "10.1000/book"},
    ],
)
def test_titles_that_differ_by_more_than_spelling_are_two_works(graph, other):
    with pytest.raises(InputError, match="two different works"):
        graph.load([PAPER, {"id": "1", "classes": ["05C69"], **other}])


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ('K\\"ahler-Einstein metrics', "Kahler–Einstein Metrics.", True),
        ("Colouring semi-simple graphs", "Coloring semisimple graphs", True),
        ("The centre of a $C^*$-algebra", "The center of a C*-algebra", True),
        ("Domination in planar graphs", "Domniation in planar graphs", True),
        ("Symmetric exclusion processes", "Asymmetric exclusion processes", False),
        ("Homology of arithmetic groups", "Cohomology of arithmetic groups", False),
        ("Hecke algebras of type A", "Hecke algebras of type B", False),
        ("$L^2$ bounds for singular integrals", "$L^p$ bounds for singular integrals", False),
        ("Graphs with long cycles", "Graphs without long cycles", False),
        ("Some inequalities for means II", "Some inequalitis for means Ii", True),
        ("Graph minors XVII", "Graph minors XVIII", False),
        ("Solutions for $p<2$ in the plane", "Solutions for $p>2$ in the plane", False),
        ("Solutions for $p<2$ in the plane", "Solutions for $p=2$ in the plane", False),
        ("Solutions for $p<2$ in the plane", "Solutions for p < 2 in the plane", True),
        ("Programs in C", "Programs in C++", False),
    ],
)
def test_what_counts_as_spelling(first, second, same):
    assert same_work(Document(title=first), Document(title=second)) is same


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "Homomorphisms of compact groups"}, {"title": "Homeomorphisms of compact groups"}),
        ({"title": "Microscopic models of traffic flow"}, {"title": "Macroscopic models of traffic flow"}),
        ({"title": "Solutions for $p<2$ in the plane"}, {"title": "Solutions for $p>2$ in the plane"}),
        (
            {"title": "Algebra", "year": 1996, "keywords": ["rings"]},
            {"title": "Algebra", "year": 2015, "keywords": ["modules"]},
        ),
        ({"title": "Algebra", "keywords": ["rings"]}, {"title": "Algebra", "keywords": ["modules"]}),
        (
            {"title": "Introduction to graph theory", "abstract": ABSTRACT, "year": 1996},
            {"title": "Introduction to graph theory", "abstract": OTHER_ABSTRACT, "year": 2015},
        ),
        ({"title": TITLE, "doi": "10.1000/book"}, {"abstract": OTHER_ABSTRACT, "doi": "10.1000/book"}),
    ],
)
def test_records_that_disagree_in_more_than_their_classes_are_two_works(graph, first, second):
    records = [{"id": "1", "classes": ["13A02"], **first}, {"id": "1", "classes": ["16D10"], **second}]
    for order in (records, records[::-1]):
        with pytest.raises(InputError, match="two different works"):
            graph.load(order)


def test_one_correction_at_a_time_goes_through(graph):
    steps = [("Domniation in planar graphs", "05C10"), (TITLE, "05C10"), (TITLE, "68R10")]
    assert graph.load([{"id": "1", "title": title, "classes": [code]} for title, code in steps]).replaced.total() == 2
    assert held(graph)[0][0] == Document("1", TITLE, classes=("68R10",))


def test_chapters_with_one_doi_and_one_rubric_are_two_works():
    first = Document(title="Introduction", doi="10.1000/book", classes=("05C10",))
    assert not same_work(first, replace(first, classes=("57K10",)))


def test_the_abstract_shows_a_new_title_of_the_same_work():
    assert same_work(STORED, Document("1", "On a conjecture of Matheson and Tarjan", ABSTRACT + " Revised."))


@given(st.text(), st.text(), st.text())
def test_the_rule_is_reflexive_and_symmetric(first, second, abstract):
    one, other = Document(title=first or "x", abstract=abstract), Document(title=second, abstract=abstract)
    assert same_work(one, one)
    assert same_work(one, other) == same_work(other, one)


@pytest.mark.parametrize(
    ("column", "identifier"),
    [("id", "arXiv:0802.2772"), ("id", "2101.00001"), ("id", "math/0601001"), ("de", "6666898"), ("pmid", "419088")],
)
def test_an_assigned_id_names_one_work_whatever_its_title(graph, column, identifier):
    graph.load([{column: identifier, "title": title, "classes": ["05C69"]} for title in (TITLE, "A new name")])
    assert [document.title for document, *_ in held(graph)] == ["A new name"]


@pytest.mark.parametrize("columns", [("id", "id"), ("id", "de"), ("de", "id"), ("de", "pmid")])
def test_a_bare_number_is_assigned_only_where_both_records_say_so(graph, columns):
    records = [
        {column: "7", "title": t, "classes": ["05C69"]} for column, t in zip(columns, (TITLE, "Ice"), strict=True)
    ]
    with pytest.raises(InputError, match="two different works"):
        graph.load(records)


def test_zbmath_may_add_a_subtitle_to_a_number_of_unknown_origin(graph):
    graph.load([PAPER, {"de": "1", "title": f"{TITLE}. A survey", "classes": ["05C69"]}])
    assert held(graph)[0][0].title.endswith("survey")


def test_one_text_without_an_id_keeps_the_subjects_of_every_line(graph, tmp_path):
    lines = [f"Collected essays\t<http://example.org/v/{name}>\n" for name in "abc"]
    (first := tmp_path / "first.tsv").write_text("".join(lines[:2]))
    (second := tmp_path / "second.tsv").write_text(lines[2])
    graph.load(first)
    graph.load(second)
    assert [[code[-1] for code in document.classes] for document, *_ in held(graph)] == [["a", "b", "c"]]
    assert not graph.load(second, first).changed


def test_one_text_without_an_id_keeps_every_year_and_primary_class(graph):
    title = "Annual report of the mathematical society"
    records = [{"title": title, "year": 1990}, {"title": title, "year": 1991}]
    records = [record | {"primary": code} for record in records for code in ("01A74", "00B15")]
    graph.load(records)
    assert {(d.year, d.primary) for d, *_ in held(graph)} == {(r["year"], r["primary"]) for r in records}
    assert not graph.load(records[::-1]).changed


def test_the_benchmark_counts_the_pairs_that_a_rule_merges(tmp_path):
    titles = TITLE, TITLE.upper(), f"Total {TITLE}", "Glaciers in retreat"
    papers = write_jsonl(tmp_path / "p.jsonl", [{"title": title, "classes": ["05C69"]} for title in titles])
    (rule := tmp_path / "rule.py").write_text("def same_work(old, new): return True")
    command = sys.executable, ROOT / "benchmarks/identity.py", papers
    assert "| titles | 0 | 1 |" in subprocess.check_output(command, text=True)
    assert "| titles | 2 | 1 |" in subprocess.check_output([*command, "--rule", rule], text=True)
