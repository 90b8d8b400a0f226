"""The report's tables, each worked out again from what `mathkg predict` prints."""

import json
from collections import Counter

import numpy as np
import pytest

from kg.documents import Document
from kg.storage.folder import GraphFolder
from loaders.answering.evaluating import evaluate
from tests.support import mathkg, read_jsonl, sample_records, write_jsonl


@pytest.fixture(scope="module")
def records():
    """Every other document has another's classes, so that there are mistakes to count."""
    new = sample_records("unclassified")
    mixed = [record | {"classes": new[at - at % 2]["classes"], "primary": None} for at, record in enumerate(new)]
    return [*mixed, {"id": "unseen", "title": "Forcing", "classes": ["97U70"]}]


@pytest.fixture(scope="module")
def result(generation, records):
    return evaluate(generation, records, details=True)


@pytest.fixture(scope="module")
def answers(sample_graph, records, tmp_path_factory):
    file = write_jsonl(tmp_path_factory.mktemp("answers") / "test.jsonl", records)
    return read_jsonl(mathkg("predict", sample_graph, "--input", file, "--format", "jsonl", "--top", 30).stdout)


@pytest.mark.parametrize(("level", "length"), [(1, 2), (2, 3), (3, 5)])
def test_f1_at_each_level(result, records, answers, level, length):
    true, assigned, right = Counter(), Counter(), Counter()
    for record, answer in zip(records, answers, strict=True):
        listed = answer["classes"] if level == 3 else answer["levels"][level - 1]["classes"]
        given = {found["code"] for at, found in enumerate(listed) if not at or found["confidence"] >= 0.3}
        given = {code[:length] for code in given}
        wanted = {code[:length] for code in record["classes"]}
        true.update(wanted), assigned.update(given), right.update(wanted & given)
    row = result["levels"].set_index("level").loc[level]
    assert row["micro_f1"] == pytest.approx(2 * right.total() / (true.total() + assigned.total()))
    assert row["macro_f1"] == pytest.approx(np.mean([2 * right[c] / (true[c] + assigned[c]) for c in true]))


def test_confusion_counts_wrong_first_suggestions(result, records, answers):
    expected = Counter()
    for record, answer in zip(records, answers, strict=True):
        true, given = {code[:2] for code in record["classes"]}, answer["classes"][0]["code"][:2]
        expected.update((code, given) for code in true if given not in true)
    found = {(r.true_code[:2], r.suggested_code[:2]): r.documents for r in result["confusion"].itertuples()}
    assert found == expected
    assert found["97", "03"] == 1


def test_classes_are_grouped_by_their_training_examples(result, records):
    sizes = Counter(code for record in sample_records() for code in record["classes"])
    counts = [sizes[code] for record in records for code in record["classes"]]
    found = result["training_examples"].set_index("examples")["true"]
    assert found["0"] == counts.count(0) > 0
    assert found["3–9"] == sum(3 <= count <= 9 for count in counts)
    assert found.sum() == len(counts)


def test_each_kind_of_evidence_scores_as_a_file_with_nothing_else(generation, result, records):
    ranking = result["ranking"].query("k == 10").set_index("evidence")
    for evidence, fields in {
        "keywords": ["keywords"],
        "text": ["title", "abstract"],
        "references": ["references"],
    }.items():
        cut = [{name: r.get(name) for name in ("id", "classes", *fields)} for r in records if r.get(fields[0])]
        assert ranking.loc[evidence, "documents"] == len(cut)
        assert ranking.loc[evidence, "ndcg"] == pytest.approx(evaluate(generation, cut).scores.loc[10, "ndcg"])


def test_the_most_similar_document_is_the_one_with_the_greatest_cosine(generation, result, records):
    training = list(generation.corpus)
    fields = [(r["title"], r.get("abstract", ""), r.get("keywords", ()), r.get("references", ())) for r in records]
    read = generation.model.read
    cosines = read([Document("", *f) for f in fields]).strengths @ read(training).strengths.T
    nearest = [training[place] for place in cosines.toarray().argmax(1)]
    shared = [not set(r["classes"]).isdisjoint(other.classes) for r, other in zip(records, nearest, strict=True)]
    assert 0 < np.mean(shared) < 1
    assert result["similar_documents"].set_index(["level", "k"]).loc[(3, 1), "share"] == pytest.approx(np.mean(shared))


def test_formulae_are_compared_overall_and_by_top_level_class(generation):
    records = [
        {"id": "formula", "abstract": r"Qwzx $\aleph_{\omega}$", "classes": ["03E35"]},
        {"id": "text", "abstract": "Black hole $+$", "classes": ["83C57"]},
        {"id": "neither", "abstract": "Black hole", "classes": ["83C57"]},
    ]
    table = evaluate(generation, records, details=True)["formulae"]
    assert table["documents"].tolist() == [2, 1, 1]
    assert table["code"].tolist()[1:] == ["03-XX", "83-XX"]
    found = (table[["ndcg_text", "ndcg_formulae", "ndcg_both"]] > 0).to_numpy().tolist()
    assert found == [[True, True, True], [False, True, True], [True, False, True]]


def test_automation_and_calibration_are_those_of_predict(zbmath_graph, shared_data):
    dev = shared_data / "zbmath/keywords-dev.csv.gz"
    with GraphFolder(zbmath_graph).open() as generation:
        result = evaluate(generation, dev, keep_seen=True, details=True)
    output = mathkg("predict", zbmath_graph, "--input", dev, "--precision", 0.8, "--format", "jsonl").stdout
    true = dict(result["documents"][["id", "true_classes"]].to_numpy())
    firsts = [(a, a["classes"][0]) for a in map(json.loads, output.splitlines()) if a["classes"]]
    right = [first["code"] in true[answer["id"]] for answer, first in firsts if answer["decision"] == "auto"]
    row = result["automation"].set_index(["level", "precision"]).loc[3, 0.8]
    # The table compares confidences as they are printed, to four digits.
    assert row["documents"] == pytest.approx(len(right), abs=2)
    assert row["right"] == pytest.approx(np.mean(right), abs=0.01)
    bins = result["calibration"].query("level == 3")
    assert (bins["confidence"] * bins["documents"]).sum() == pytest.approx(sum(f["confidence"] for _, f in firsts))
