from tests.support import mathkg, read_jsonl


def test_pubmed_deletes_only_the_numbers_that_it_assigned(tmp_path):
    tables = {"pmid": "1,Planar graphs,05C10", "de": "2,Black holes,83C57", "id": "3,Prime gaps,11N05"}
    for column, row in tables.items():
        (tmp_path / f"{column}.csv").write_text(f"{column},title,msc\n{row}\n")
    mathkg("load", graph := tmp_path / "graph", *sorted(tmp_path.glob("*.csv")))
    numbers = "".join(f"<PMID>{number}</PMID>" for number in (1, 2, 3, 4))
    update = tmp_path / "update.xml"
    update.write_text(f"<PubmedArticleSet><DeleteCitation>{numbers}</DeleteCitation></PubmedArticleSet>")
    result = mathkg("load", graph, update)
    assert [number for number in "1234" if f"PubMed deletes {number}" in result.stdout + result.stderr] == ["2", "3"]
    mathkg("export", graph, exported := tmp_path / "export.jsonl")
    assert sorted(record["id"] for record in read_jsonl(exported.read_text())) == ["2", "3"]
