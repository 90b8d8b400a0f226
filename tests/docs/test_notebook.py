import io
import json

import pandas as pd
import papermill
import pytest

from tests.support import ROOT, SAMPLE, mathkg, sample_records
from tests.wikidata_seed.world import write_dump

NOTEBOOK = ROOT / "notebooks" / "paper.ipynb"
BENCHMARK = """keyword,qid
planar graph,Q1
Navier-Stokes equations,Q999
no such thing,Q998
another such thing,Q997
nothing at all,
"""


def test_it_is_stored_without_outputs_and_starts_with_its_parameters():
    cells = json.loads(NOTEBOOK.read_text())["cells"]
    assert cells[0]["metadata"]["tags"] == ["parameters"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


def test_it_gives_the_commands_figures_and_scores_opinions_and_links(sample_graph, tmp_path):
    test = SAMPLE / "unclassified.jsonl"
    opinions = [{"id": r["id"], "classes": " ".join(r["classes"])} for r in sample_records("unclassified")[:5]]
    pd.DataFrame(opinions).to_csv(tmp_path / "opinions.csv", index=False)
    (tmp_path / "benchmark.csv").write_text(BENCHMARK)
    parameters = {
        "SECOND_OPINION": "opinions.csv",
        "LINK_SOURCES": [write_dump(tmp_path / "entities.json").name],
        "LINK_BENCHMARK": "benchmark.csv",
    }
    run = papermill.execute_notebook(NOTEBOOK, tmp_path / "run.ipynb", parameters, cwd=tmp_path, progress_bar=False)

    shown = [output["data"] for cell in run.cells for output in cell.get("outputs", []) if "data" in output]
    tables = [pd.read_html(io.StringIO(data["text/html"]))[0].values.tolist() for data in shown if "text/html" in data]
    index, ndcg, _, reviewed, linking = tables
    figures = json.loads(
        mathkg("evaluate", sample_graph, test, "--ranker=paper", "--all-codes", "--format=json").stdout
    )
    assert sum("image/png" in data for data in shown) == 3
    assert index[0][-1] > index[1][-1] > 0
    assert {row[1] for row in ndcg} == {"everything", "keywords", "text", "references"}
    (whole,) = (row[3:] for row in ndcg if row[:2] == ["paper", "everything"])
    assert whole == pytest.approx([figures[f"ndcg@{k}"] for k in (10, 5, 3, 1)], abs=0.001)
    assert ["paper", "second opinion", 5, 1, 1, 1, 1] in reviewed
    assert linking == [["entities.json", 0.5, 0.25, 1, 0.333]]
