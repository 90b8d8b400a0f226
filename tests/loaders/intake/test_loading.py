import csv
import gzip
import json

import pandas as pd
import pytest

from mathkg import Graph, GraphError, InputError, NotFoundError
from tests.support import SAMPLE, mathkg, sample_records, write_jsonl

SCHEME = SAMPLE / "classes.tsv"
WITHHELD = "zbMATH Open Web Interface contents unavailable due to conflicting licenses."


def loaded(folder, *sources, **options):
    graph = Graph(folder)
    graph.load(*sources, **options)
    return graph


def titles(graph):
    found = graph.query("SELECT ?id ?title { ?d dcterms:identifier ?id OPTIONAL { ?d dcterms:title ?title } }")
    return dict(zip(found["id"], found["title"], strict=True))


def test_the_summary_gives_each_outcome_with_its_reason(tmp_path, records):
    file = write_jsonl(
        tmp_path / "papers.jsonl",
        [
            *records,
            {**records[0], "keywords": ["revised"]},
            {"id": "bare", "title": "No class was given"},
            {"id": "empty", "classes": ["05C10"]},
            {"id": "old", "title": "Knots and links", "classes": ["57M25"]},
        ],
    )
    with file.open("a") as lines:
        lines.write("=cmd {not json\n")
    result = mathkg("load", tmp_path / "g", file, "--scheme", SCHEME)
    assert f"Read {len(records) + 5} documents: {len(records) + 1} added" in result.stdout
    for part in ("1 replaced (1: a new version", "3 skipped", "1: no class", "1: unreadable", "57M25 (1)"):
        assert part in result.stdout
    assert f"papers.jsonl, line {len(records) + 5}" in result.stderr
    assert "Finding terms" in result.stderr
    rejected = list(csv.DictReader((tmp_path / "g/rejected/1.csv").open()))
    assert [row["id"] for row in rejected] == ["bare", "empty", ""]
    assert rejected[2]["record"].startswith("'=cmd")


def test_the_zenodo_layout_with_bare_values_and_the_licence_placeholder(tmp_path):
    with gzip.open(tmp_path / "out.csv.gz", "wt", newline="") as file:
        csv.writer(file).writerows(
            [
                ["de", "doi", "msc", "keyword", "title", "text", "refs"],
                ["1", "", "['83C57', '81S40']", "['black holes', 'entropy, thermal']", WITHHELD, WITHHELD, "83C05"],
                ["2", "", "05C10", "planar graph", "Drawing graphs", "", ""],
            ]
        )
    graph = loaded(tmp_path / "g", tmp_path / "out.csv.gz")
    assert pd.isna(titles(graph)["1"])
    assert graph.class_keywords("83C57")["keyword"].tolist() == ["black holes", "entropy, thermal"]
    assert graph.query("ASK { <document/1> mk:primaryClass class:83C57 ; mk:citesClass class:83C05 }")
    assert graph.query("ASK { class:05C10 skos:broader class:05Cxx . class:05Cxx skos:broader class:05-XX }")
    assert graph.predict(keywords=["Planar Graphs"])["code"][0] == "05C10"


def test_loading_a_file_twice_changes_nothing(tmp_path, records):
    twice = [*records, {**records[0], "keywords": ["revised"]}]
    graph = loaded(tmp_path / "g", twice, scheme=SCHEME)
    before = graph.folder.current_name()
    assert not graph.load(twice, scheme=SCHEME).changed
    assert graph.folder.current_name() == before


def test_loading_more_and_removing_equal_one_load(tmp_path, content, sample_graph, examples):
    records = sample_records()
    stepwise = loaded(tmp_path / "g", records[::-2], examples[:3], scheme=SCHEME)
    stepwise.load(records[1::2])
    mathkg("remove", tmp_path / "g", *(example["id"] for example in examples[:3]))
    at_once = Graph(sample_graph)
    assert content(stepwise) == content(at_once)
    assert list(stepwise.answer_all(examples, explain=True)) == list(at_once.answer_all(examples, explain=True))


def test_without_a_scheme_removal_takes_the_classes_too(tmp_path, content, records):
    graph = loaded(tmp_path / "a", [*records, {"id": "x", "title": "Glaciers", "classes": ["86A40"]}])
    graph.remove("x")
    assert content(graph) == content(loaded(tmp_path / "b", records))


def test_removing_an_unknown_id_removes_nothing(tmp_path, records):
    graph = loaded(tmp_path / "g", records)
    with pytest.raises(NotFoundError, match="nonesuch"):
        graph.remove([records[0]["id"], "nonesuch"])
    assert graph.stats()["documents"] == len(records)


def test_two_works_under_one_id_stop_the_load_and_offer_a_way(tmp_path, records):
    graph = loaded(tmp_path / "g", records)
    other = {"id": records[0]["id"], "title": "Ice sheets and their flow", "classes": ["86A40"]}
    result = mathkg("load", tmp_path / "g", write_jsonl(tmp_path / "other.jsonl", [other]), check=False)
    assert result.returncode == 1
    assert "other.jsonl, line 1" in result.stderr
    assert "--on-conflict keep-both" in result.stderr
    assert other["title"] not in titles(graph).values()

    graph.load([other], on_conflict="keep-both")
    assert {records[0]["title"], other["title"]} <= set(titles(graph).values())
    assert not graph.load([other], on_conflict="keep-both").changed
    graph.load([other], on_conflict="replace")
    assert titles(graph)[other["id"]] == other["title"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "Editorial", "doi": "10.1000/a"}, {"title": "Editorial", "doi": "10.1000/b"}),
        ({"title": "Editorial", "abstract": "On knots"}, {"title": "Editorial", "abstract": "A farewell"}),
        ({"title": "Knots", "abstract": "No abstract"}, {"title": "Rings", "abstract": "No abstract"}),
        ({"title": "Quantum invariants of virtual knots I"}, {"title": "Quantum invariants of virtual knots II"}),
        ({"title": "Solutions of nonlinear elliptic equations"}, {"title": "Solutions of nonlinear cubic equations"}),
        ({"title": "On finite groups"}, {"title": "On finite groups II"}),
        ({"keywords": ["black hole", "entropy"]}, {"keywords": ["entropy", "ergodic theory"]}),
        ({"keywords": ["knots"]}, {"references": ["57K10"]}),
        ({"title": "On the spectrum of graphs"}, {"title": "On the spectrum of rings"}),
    ],
)
def test_records_that_are_not_plainly_the_same_work_conflict(tmp_path, first, second):
    with pytest.raises(InputError, match="two different works"):
        loaded(tmp_path / "g", [{"id": "1", "classes": ["57K10"], **fields} for fields in (first, second)])


def test_a_failed_load_leaves_the_graph_as_it_was(tmp_path, content, records, examples):
    graph = loaded(tmp_path / "g", records)
    before = content(graph)
    (tmp_path / "bad.jsonl").write_text(json.dumps(examples[1]) + "\n{broken\n{broken\n")
    with pytest.raises(InputError, match="2 of 3 records are unreadable"):
        graph.load(examples[:1], tmp_path / "bad.jsonl")
    assert content(graph) == before
    assert len(list((tmp_path / "g/generations").iterdir())) == 1


def test_a_failed_first_load_leaves_no_folder(tmp_path):
    result = mathkg("load", tmp_path / "g", tmp_path / "missing.csv", check=False)
    assert result.returncode == 1
    assert "missing.csv" in result.stderr
    assert not (tmp_path / "g").exists()


def test_a_folder_that_is_not_a_graph_is_never_touched(tmp_path, records):
    (tmp_path / "thesis.tex").write_text("years of work")
    for target in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(GraphError, match="not a mathkg graph"):
            Graph(target).load(records)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_abstracts_are_published_only_for_the_load_that_says_so(tmp_path, records):
    graph = loaded(tmp_path / "g", records[:5], publish_abstracts=True)
    graph.load(records[5:])
    assert set(graph.query("SELECT ?a { ?d schema:abstract ?a }")["a"]) == {r["abstract"] for r in records[:5]}
    graph.load(records[:5], publish_abstracts=False)
    assert not graph.query("ASK { ?d schema:abstract ?a }")


def test_a_new_base_iri_moves_the_whole_graph(tmp_path, content, records):
    graph = loaded(tmp_path / "g", records)
    before = content(graph)
    graph.load(base_iri="https://example.org/kg")
    assert content(graph) == {line.replace("http://localhost:8000/", "https://example.org/kg/") for line in before}
    assert graph.answer(title=records[0]["title"])["classes"]


def test_awkward_text_stays_text(tmp_path):
    odd = 'a "quoted" \\ <tag> } # \u2028 ∑'
    graph = loaded(tmp_path / "g", [{"id": f"../x y/{odd}", "title": odd, "keywords": [odd], "classes": ["a b/<c>"]}])
    assert list(titles(graph).values()) == [" ".join(odd.split())]
    answer = graph.answer(keywords=[odd], explain=True, ranker="graph")
    assert graph.query(answer["sparql"])["code"].tolist() == ["a b/<c>"] == [answer["primary"]]


def test_one_corpus_in_each_table_format_gives_the_same_graph(tmp_path, content, records):
    lists = ("keywords", "classes", "references")
    frame = pd.DataFrame([record | {name: "; ".join(record.get(name, [])) for name in lists} for record in records])
    frame.to_csv(tmp_path / "c.csv", index=False)
    frame.to_csv(tmp_path / "c.tsv", index=False, sep="\t")
    frame.to_excel(tmp_path / "c.xlsx", index=False)
    frame.to_parquet(tmp_path / "c.parquet")
    frame.to_json(tmp_path / "c.json", orient="records")
    expected = content(loaded(tmp_path / "g", write_jsonl(tmp_path / "c.jsonl", records)))
    for number, source in enumerate(
        [frame, *(tmp_path / f"c.{end}" for end in ("csv", "tsv", "xlsx", "parquet", "json"))]
    ):
        assert content(loaded(tmp_path / f"g{number}", source)) == expected


@pytest.mark.parametrize("name", ["dump.ttl", "dump.nt.gz"])
def test_our_own_export_loads_back(tmp_path, records, name):
    graph = loaded(tmp_path / "a", records, publish_abstracts=True)
    graph.export(tmp_path / name)
    again = loaded(tmp_path / "b", tmp_path / name)
    figures = ("documents", "classes", "keywords", "keyword_cooccurrences", "class_entropy")
    assert [again.stats()[figure] for figure in figures] == [graph.stats()[figure] for figure in figures]
    assert titles(again) == titles(graph)
